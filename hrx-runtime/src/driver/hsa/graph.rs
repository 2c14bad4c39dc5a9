//! A graph as packets that are ready to copy into a ring.

use super::agent::{Agent, Pool};
use super::module::Dispatch;
use super::packet::Packet;
use super::transfer::Transfers;
use crate::Result;
use crate::driver::{Node, Work};

pub(super) struct Graph {
    agent: &'static Agent,
    pub(super) packets: Vec<Packet>,
    nodes: Vec<Prepared>,
    /// The memory of all its arguments.
    memory: usize,
}

struct Prepared {
    arguments: usize,
    in_order: bool,
}

impl Graph {
    /// # Safety
    /// Each launch's function is a live kernel.
    pub(super) unsafe fn new(
        agent: &'static Agent,
        transfers: &Transfers,
        nodes: &[Node<'_>],
    ) -> Result<Self> {
        let visit = |node: &Node<'_>, take: &mut dyn FnMut(&Dispatch<'_>)| match &node.work {
            // SAFETY: the caller's promise.
            Work::Launch(launch) => take(&unsafe { Dispatch::of(launch) }),
            Work::Transfer(transfer) => transfers.dispatch(*transfer, take),
        };
        let mut bytes = 1;
        for node in nodes {
            visit(node, &mut |dispatch| {
                bytes += dispatch.kernel.argument_bytes + dispatch.kernel.argument_align
            });
        }
        let memory = agent.allocate(Pool::Arguments, bytes)?;
        let mut graph = Self {
            agent,
            packets: Vec::new(),
            nodes: Vec::new(),
            memory,
        };
        let mut next = memory;
        // All nodes before this one have ended when it starts.
        let mut last_in_order = 0;
        for (index, node) in nodes.iter().enumerate() {
            let in_order = index == 0 || node.after.iter().any(|&other| other >= last_in_order);
            if in_order {
                last_in_order = index;
            }
            visit(node, &mut |dispatch| {
                let arguments = next.next_multiple_of(dispatch.kernel.argument_align);
                next = arguments + dispatch.kernel.argument_bytes;
                // SAFETY: the block lies in the graph's memory, and is this node's alone.
                graph
                    .packets
                    .push(unsafe { dispatch.prepare(arguments) }.in_order(in_order));
                graph.nodes.push(Prepared {
                    arguments,
                    in_order,
                });
            });
        }
        Ok(graph)
    }

    /// # Safety
    /// The graph is not running, and `dispatch` is of the node's own kernel.
    pub(super) unsafe fn update(&mut self, node: usize, dispatch: &Dispatch<'_>) {
        let Prepared {
            arguments,
            in_order,
        } = self.nodes[node];
        // SAFETY: the caller's promise.
        self.packets[node] = unsafe { dispatch.prepare(arguments) }.in_order(in_order);
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: a graph is released only when it is not running.
        unsafe { self.agent.free(self.memory) }
    }
}
