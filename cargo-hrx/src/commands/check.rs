//! `cargo hrx check`

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use hrx_contract::Contract;
use hrx_object::Target;
use hrx_runtime::{ContractCheck, Error};
use rayon::prelude::*;

use super::{say, verdict};
use crate::device::expand::Limit;
use crate::device::inventory::Inventory;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A program or library with kernels that hrx built
    binary: PathBuf,
    /// Check only the kernels whose names contain this
    #[arg(
        long,
        value_name = "NAME",
        default_value = "",
        hide_default_value = true
    )]
    kernel: String,
    /// How many launches to try for each kernel
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..))]
    launches: u32,
    /// Picks the launches
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    limit: Limit,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let name = arguments.binary.display();
    let mut code = HashMap::new();
    let inventory = Inventory::read(&arguments.binary, arguments.limit, |object, _, bytes| {
        if object
            .target
            .parse::<Target>()
            .is_ok_and(|target| hrx_emu::can_run(target.processor()))
        {
            code.insert(object.sha256.clone(), bytes.to_vec());
        }
        Ok(())
    })?;
    ensure!(
        inventory.split.is_none(),
        "{name} is split and holds no device code: check it before the split"
    );

    let mut kernels: Vec<(&[u8], &Contract)> = Vec::new();
    let mut elsewhere = Vec::new();
    let mut seen = HashSet::new();
    for object in inventory
        .objects
        .iter()
        .filter(|object| seen.insert(&object.sha256))
    {
        let contracts = object
            .kernels
            .iter()
            .filter_map(|kernel| kernel.contract.as_ref());
        for contract in contracts.filter(|it| it.name.contains(&arguments.kernel)) {
            match code.get(&object.sha256) {
                Some(bytes) => kernels.push((bytes, contract)),
                None => elsewhere.push(&contract.name),
            }
        }
    }
    ensure!(
        !kernels.is_empty() || !elsewhere.is_empty(),
        "{name} has no such kernel with a contract: `cargo hrx inspect` lists those it has"
    );
    ensure!(
        !kernels.is_empty(),
        "{name} has no code that the emulator runs: add gfx1151 to its targets"
    );

    let check = ContractCheck::new()
        .seed(arguments.seed)
        .launches(arguments.launches);
    let outcomes: Vec<_> = kernels
        .par_iter()
        .map(|(code, contract)| check.run(code, contract))
        .collect();
    let [mut kept, mut broken, mut unchecked] = [0; 3];
    for outcome in outcomes {
        match &outcome {
            Ok(_) => kept += 1,
            Err(Error::ContractBroken { .. }) => broken += 1,
            Err(_) => unchecked += 1,
        }
        say(outcome.map_or_else(|error| error.to_string(), |report| report.to_string()))?;
    }
    let mut named: HashSet<_> = kernels.iter().map(|(_, contract)| &contract.name).collect();
    for kernel in elsewhere.into_iter().filter(|kernel| named.insert(kernel)) {
        unchecked += 1;
        say(format_args!(
            "{kernel}: cannot check its contract: it has no code that the emulator runs"
        ))?;
    }
    say(format_args!(
        "{kept} kept, {broken} broken, {unchecked} not checked"
    ))?;
    Ok(verdict(broken == 0))
}
