//! Graphs, built node by node. Capturing a stream would be shorter, but HIP fails every capture in the
//! process when any thread waits for the device.

use super::{Gpu, Vendor, call, created, raw};
use crate::driver::table::Pointer;
use crate::driver::{Handle, Launch, Node, Work};
use crate::{Result, lock};

/// The graph that an executable one was made from. A change to the executable names one of its nodes.
pub(super) struct Template {
    pub(super) graph: Handle,
    nodes: Vec<Handle>,
}

/// Where a new node goes.
pub(crate) struct Place<'a> {
    pub(super) result: *mut Pointer,
    pub(super) graph: Pointer,
    pub(super) after: &'a [Pointer],
}

impl<V: Vendor> Gpu<V> {
    /// # Safety
    /// As [`Driver::create_graph`](crate::driver::Driver::create_graph).
    pub(super) unsafe fn build_graph(&self, nodes: &[Node<'_>]) -> Result<Handle> {
        let api = self.api()?;
        let vendor = self.vendor;
        // SAFETY: `out` points to a local.
        let graph = created(|out| unsafe { call!(vendor, api.graph_create, out, 0) })?;
        let mut template = Template {
            graph,
            nodes: Vec::new(),
        };
        // SAFETY: the caller's promise.
        let executable = unsafe {
            let added = nodes
                .iter()
                .try_for_each(|node| self.add_node(&mut template, node));
            let instantiate = |out| call!(vendor, api.graph_instantiate, out, raw(graph), 0);
            added
                .and_then(|()| created(instantiate))
                .inspect_err(|_| _ = (api.graph_destroy.function)(raw(graph)))?
        };
        lock(&self.templates).insert(executable, template);
        Ok(executable)
    }

    unsafe fn add_node(&self, template: &mut Template, node: &Node<'_>) -> Result<()> {
        let add = self.vendor.shared().graph_add_kernel;
        let graph = raw(template.graph);
        let after: Vec<_> = node
            .after
            .iter()
            .map(|&index| raw(template.nodes[index]))
            .collect();
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        let added = created(|result| unsafe {
            match &node.work {
                Work::Launch(launch) => with_parameters::<V>(launch, |parameters| {
                    call!(
                        self.vendor,
                        add,
                        result,
                        graph,
                        after.as_ptr(),
                        after.len(),
                        parameters.cast()
                    )
                }),
                Work::Transfer(transfer) => {
                    let place = Place {
                        result,
                        graph,
                        after: &after,
                    };
                    self.vendor.add_transfer(self.binding, &place, *transfer)
                }
            }
        })?;
        template.nodes.push(added);
        Ok(())
    }

    /// # Safety
    /// As [`Driver::update_graph`](crate::driver::Driver::update_graph).
    pub(super) unsafe fn set_node(
        &self,
        executable: Handle,
        index: usize,
        launch: &Launch<'_>,
    ) -> Result<()> {
        let set = self.api()?.executable_set_kernel;
        let node = lock(&self.templates)[&executable].nodes[index];
        with_parameters::<V>(launch, |parameters| {
            // SAFETY: the caller's promise. The driver copies the parameters before it returns.
            unsafe {
                call!(
                    self.vendor,
                    set,
                    raw(executable),
                    raw(node),
                    parameters.cast()
                )
            }
        })
    }
}

fn with_parameters<V: Vendor>(
    launch: &Launch<'_>,
    call: impl FnOnce(*const V::Node) -> Result<()>,
) -> Result<()> {
    V::pass(launch, |list, extra| call(&V::node(launch, list, extra)))
}
