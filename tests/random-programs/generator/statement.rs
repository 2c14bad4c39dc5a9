//! Statements: assignments, control flow in which lanes part ways, memory and calls.

use super::types::Type::*;
use super::types::{Type, U32};
use super::{Generator, Value};

/// Each word of `totals` and `counters` has one kind of update, whose order does not matter.
const UPDATES: [(&str, Type, &str); crate::launch::TOTALS] = [
    ("atomicAdd", U32, "$"),
    ("atomicMin", Signed(32), "$"),
    ("atomicMax", U32, "$"),
    ("atomicXor", Unsigned(64), "$"),
    ("atomicAdd", Unsigned(64), "$"),
    ("atomicMin", Signed(64), "$"),
    ("atomicOr", U32, "1u << # % 32"),
    ("atomicAdd", Float(32), "T(# % 4)"),
    ("add_by_swapping", U32, "$"),
];

impl Generator {
    pub(super) fn block(&mut self, count: usize, depth: u32) -> String {
        let known = self.values.len();
        let statements: String = (0..count).map(|_| self.statement(depth) + "\n").collect();
        self.values.truncate(known);
        format!("{{\n{statements}}}")
    }

    fn nested(&mut self, depth: u32) -> String {
        let count = 1 + self.random.below(3);
        self.block(count, depth - 1)
    }

    pub(super) fn statement(&mut self, depth: u32) -> String {
        match self.random.below(24) {
            0..=2 if depth > 0 => format!("if {} {}", self.branch_condition(), self.nested(depth)),
            3 | 4 if depth > 0 => {
                format!(
                    "if {} {} else {}",
                    self.branch_condition(),
                    self.nested(depth),
                    self.nested(depth)
                )
            }
            5 | 6 if depth > 0 => self.repeat(depth),
            7 if depth > 0 => {
                let [selector, a, b, c] = [
                    self.expression(U32, 1),
                    self.nested(depth),
                    self.nested(1),
                    self.nested(1),
                ];
                format!(
                    "switch ({selector} % 5) {{\ncase 0: {a} break;\ncase 1: case 3: {b}\ndefault: {c}\n}}"
                )
            }
            8 | 9 if self.loops > 0 => {
                format!(
                    "if {} {};",
                    self.branch_condition(),
                    self.random.pick(&["break", "continue"])
                )
            }
            10 if self.returns.is_some() => format!("if {} {}", self.condition(1), self.leave()),
            11 | 12 if !self.functions.is_empty() => self.call(),
            13 | 14 => {
                let (ty, array) = self.element();
                format!("{array} = {};", self.expression(ty, 2))
            }
            15 | 16 => {
                let (ty, array) = self.element();
                self.declare(ty, &array)
            }
            17 if self.returns.is_none() => {
                let cell = self.random.below(UPDATES.len());
                let ((update, ty, pattern), memory) =
                    (UPDATES[cell], *self.random.pick(&["totals", "counters"]));
                format!(
                    "{update}(({ty}*)&{memory}[{cell}], {});",
                    self.fill(pattern, ty, 1)
                )
            }
            18 if self.returns.is_none() => {
                let pattern = *self.random.pick(&[
                    "atomicAdd(own, #)",
                    "atomicExch(own, #)",
                    "atomicMax(&mine[tid], #)",
                ]);
                let old = self.fill(pattern, U32, 1);
                self.declare(U32, &old)
            }
            19 if self.returns.is_none() => format!("anywhere = {};", self.pointer()),
            _ => self.assignment(),
        }
    }

    /// Most conditions differ between lanes. Those that do not make scalar branches.
    fn branch_condition(&mut self) -> String {
        self.uniform_only = self.random.below(4) == 0;
        let condition = self.condition(1);
        self.uniform_only = false;
        condition
    }

    pub(super) fn leave(&mut self) -> String {
        let ty = self.returns.expect("this is in a function");
        format!(
            "{{ *anywhere += hash; return {}; }}",
            self.expression(ty, 2)
        )
    }

    fn repeat(&mut self, depth: u32) -> String {
        let counter = self.name("k");
        let uniform = self.random.below(3) == 0;
        self.uniform_only = uniform;
        let limit = self.expression(U32, 1);
        self.uniform_only = false;
        self.values.push(Value {
            text: counter.clone(),
            ty: U32,
            uniform,
            assignable: false,
        });
        self.loops += 1;
        let body = self.nested(depth);
        self.loops -= 1;
        self.values.pop();
        // Unrolling these makes code that is slow to compile and no more varied.
        format!(
            "_Pragma(\"nounroll\") for (u32 {counter} = 0; {counter} <= {limit} % 5; {counter}++) {body}"
        )
    }

    fn assignment(&mut self) -> String {
        let targets: Vec<_> = self
            .values
            .iter()
            .filter(|value| value.assignable)
            .cloned()
            .collect();
        let Value {
            text, ty, uniform, ..
        } = self.random.pick(&targets);
        self.uniform_only = *uniform;
        let value = self.expression(*ty, 3);
        self.uniform_only = false;
        format!("{text} = {value}; {}", mix(*ty, text))
    }

    /// A new variable, which lasts to the end of the block.
    pub(super) fn declare(&mut self, ty: Type, value: &str) -> String {
        let text = self.name("t");
        let statement = format!("{ty} {text} = {value}; {}", mix(ty, &text));
        self.values.push(Value {
            text,
            ty,
            uniform: false,
            assignable: true,
        });
        statement
    }

    /// A place that no other lane touches: in an array with an index known only at run time, or anywhere.
    fn element(&mut self) -> (Type, String) {
        match self.random.below(3) {
            0 => (U32, "*anywhere".into()),
            _ => (
                self.array.0,
                format!("array[{} % {}]", self.expression(U32, 1), self.array.1),
            ),
        }
    }

    /// A pointer whose address space is known only at run time.
    fn pointer(&mut self) -> String {
        let first = self.branch_condition();
        let second = self.branch_condition();
        format!(
            "{first} ? own : {second} ? &mine[tid] : &words[{} % 4]",
            self.expression(U32, 0)
        )
    }

    fn call(&mut self) -> String {
        let function = self.random.pick(&self.functions).clone();
        let twins = self
            .functions
            .iter()
            .filter(|other| other.signature == function.signature);
        let twin = self.random.pick(&twins.collect::<Vec<_>>()).name.clone();
        let callee = match twin == function.name {
            true => twin,
            false => format!("({} ? {} : {twin})", self.branch_condition(), function.name),
        };
        let [result, first, second] = function.signature;
        let arguments = [self.expression(first, 1), self.expression(second, 1)].join(", ");
        self.declare(
            result,
            &format!("{callee}(input, anywhere, {}, {arguments})", function.depth),
        )
    }

    /// Values pass between lanes, which all lanes must come to.
    pub(super) fn exchange(&mut self) -> String {
        let ty = self.any_type();
        let value = self.expression(ty, 2);
        let lane = self.expression(U32, 1);
        match self.random.below(4) {
            0 if ty.bits() >= 32 => self.declare(ty, &format!("__shfl({value}, {lane} % 32, 32)")),
            1 if ty.bits() >= 32 => {
                let mask = 1 + self.random.below(31);
                self.declare(ty, &format!("__shfl_xor({value}, {mask}, 32)"))
            }
            _ => {
                let tile = self.name("tile");
                let read = self.declare(ty, &format!("{tile}[{lane} % THREADS]"));
                let next = self.declare(ty, &format!("{tile}[tid ^ 1]"));
                format!(
                    "__shared__ {ty} {tile}[THREADS]; {tile}[tid] = {value}; __syncthreads(); {read} {next}"
                )
            }
        }
    }
}

/// Makes every value count toward the output, even if it is replaced later.
fn mix(ty: Type, value: &str) -> String {
    format!("hash = mix(hash, {});", ty.observe(value))
}
