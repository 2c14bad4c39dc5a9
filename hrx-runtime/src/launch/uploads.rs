//! The tables among a launch's arguments, once they are on the device.

use std::sync::Arc;

use super::argument::{Argument, Kind};
use super::table::{Reached, TableWriter};
use crate::context::Context;
use crate::plan::Plan;
use crate::region::Region;
use crate::{Layout, Result};

/// The tables of one launch, on the device.
pub(super) struct Uploads {
    /// For each argument that is a table, its outermost entries.
    tables: Vec<Option<Region>>,
    pub(super) reached: Vec<Reached>,
}

impl Uploads {
    pub(super) fn new(
        plan: &Plan,
        context: &Arc<Context>,
        arguments: &[Argument<'_>],
    ) -> Result<Self> {
        let mut tables = Vec::new();
        let mut reached = Vec::new();
        for (parameter, argument) in plan.contract.parameters.iter().zip(arguments) {
            let Kind::Table(table) = argument.0 else {
                tables.push(None);
                continue;
            };
            let mut writer = TableWriter::new(&parameter.name);
            let outermost = table.append_to(&mut writer);
            let upload = writer.upload(&plan.contract.name, context, &mut reached)?;
            tables.push(Some(upload.part(outermost)));
        }
        Ok(Self { tables, reached })
    }

    /// `arguments`, with a buffer in place of each table.
    pub(super) fn substitute<'a>(&'a self, arguments: &[Argument<'a>]) -> Vec<Argument<'a>> {
        let substitute =
            |(argument, upload): (&Argument<'a>, &'a Option<Region>)| match (argument.0, upload) {
                (Kind::Table(table), Some(region)) => Argument(Kind::Buffer {
                    region,
                    len: table.entry_count(),
                    element: const { &Layout::of::<u8>() },
                }),
                _ => *argument,
            };
        arguments.iter().zip(&self.tables).map(substitute).collect()
    }
}
