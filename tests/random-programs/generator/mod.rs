//! From a seed to a C++ kernel that has no undefined behaviour, no race, and one right answer.

mod expression;
mod statement;
mod types;

use std::fmt::Write;

use hrx_test_support::Random;

use crate::launch::{ROWS, TOTALS};
use types::{ALL, Type, U32, U64};

#[derive(Clone)]
struct Value {
    text: String,
    ty: Type,
    /// Computed from what all lanes have in common, so likely to be in scalar registers.
    uniform: bool,
    assignable: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    /// The result, then two parameters.
    signature: [Type; 3],
    /// How many levels it may call itself.
    depth: &'static str,
}

struct Generator {
    random: Random,
    names: u32,
    values: Vec<Value>,
    functions: Vec<Function>,
    /// The elements of the local `array`, and their count.
    array: (Type, usize),
    uniform_only: bool,
    loops: u32,
    /// The result of the function being written, unless that is the kernel.
    returns: Option<Type>,
}

pub(crate) fn kernel_name(seed: u64) -> String {
    format!("program{seed}")
}

pub(crate) fn program(seed: u64) -> String {
    let mut generator = Generator {
        random: Random::new(seed),
        names: 0,
        values: Vec::new(),
        functions: Vec::new(),
        array: (U32, 1),
        uniform_only: false,
        loops: 0,
        returns: None,
    };
    let signature = [(); 3].map(|()| generator.any_type());
    let count = generator.random.below(3);
    let functions: String = (0..count)
        .map(|_| generator.function(seed, signature))
        .collect();
    functions + &generator.kernel(seed)
}

impl Generator {
    fn any_type(&mut self) -> Type {
        *self.random.pick(&ALL)
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn know(&mut self, text: &str, ty: Type, uniform: bool, assignable: bool) {
        self.values.push(Value {
            text: text.into(),
            ty,
            uniform,
            assignable,
        });
    }

    /// Small arrays stay in registers, and large ones go to scratch memory.
    fn local_array(&mut self) -> String {
        self.array = (self.any_type(), *self.random.pick(&[3, 8, 40]));
        let (ty, length) = self.array;
        format!(
            "{ty} array[{length}]; for (u32 i = 0; i < {length}; i++) array[i] = {ty}(u8(hash + i * 7));"
        )
    }

    fn function(&mut self, seed: u64, signature: [Type; 3]) -> String {
        let (name, [result, first, second]) = (self.name(&format!("f{seed}_")), signature);
        (self.values, self.returns) = (Vec::new(), Some(result));
        self.know("a", first, false, true);
        self.know("b", second, false, true);
        self.know("hash", U32, false, false);
        let inlining =
            *self
                .random
                .pick(&["__attribute__((noinline))", "__attribute__((noinline))", ""]);
        let recursive = self.random.below(4) == 0;
        let mut text = format!(
            "{inlining} {result} {name}(const u64* input, u32* anywhere, u32 depth, {first} a, {second} b) {{\n\
             u32 hash = *anywhere;\n"
        );
        if recursive {
            // Its frames are kept small, for GPUs that give a lane only 1 KiB of stack.
            let inner = result.observe(&format!("{name}(input, anywhere, depth - 1, a, b)"));
            _ = writeln!(
                text,
                "if (depth) hash = mix(hash, {inner});\nu32 array[1] = {{hash}};"
            );
            self.array = (U32, 1);
        } else {
            text += &self.local_array();
        }
        let callable = if recursive {
            std::mem::take(&mut self.functions)
        } else {
            Vec::new()
        };
        _ = writeln!(text, "{}\n{}\n}}", self.block(2, 1), self.leave());
        self.functions.extend(callable);
        self.functions.push(Function {
            name,
            signature,
            depth: if recursive { "hash % 3" } else { "0" },
        });
        text
    }

    fn kernel(&mut self, seed: u64) -> String {
        (self.values, self.returns) = (Vec::new(), None);
        let mut text = format!(
            "__global__ void {}(const u64* input, u64* output, u64* totals, u64 first, u64 second) {{\n\
             const u32 tid = threadIdx.x, item = blockIdx.x * THREADS + tid;\n\
             __shared__ u64 counters[{TOTALS}];\n__shared__ u32 mine[THREADS];\n\
             u32 hash = load<u32>(input, item) + item, words[4] = {{hash, 1, 2, 3}};\n\
             u32 *own = (u32*)&output[item], *anywhere = own;\n\
             mine[tid] = ~hash;\nif (tid < {TOTALS}) counters[tid] = 0;\n__syncthreads();\n{}\n",
            kernel_name(seed),
            self.local_array(),
        );
        for (name, ty, uniform) in [
            ("first", U64, true),
            ("second", U64, true),
            ("blockIdx.x", U32, true),
            ("tid", U32, false),
            ("hash", U32, false),
        ] {
            self.know(name, ty, uniform, false);
        }
        let mut results = vec!["u64(mine[tid]) << 32 | hash".to_owned()];
        results.push("mix(mix(mix(words[0], words[1]), words[2]), words[3])".into());
        results.push(format!("counters[tid % {TOTALS}]"));
        while results.len() + 1 < ROWS {
            let ty = self.any_type();
            let name = self.name("v");
            self.uniform_only = results.len() % 3 == 0;
            _ = writeln!(text, "{ty} {name} = {};", self.expression(ty, 1));
            self.know(&name, ty, self.uniform_only, true);
            results.push(ty.observe(&name));
        }
        self.uniform_only = false;
        for _ in 0..8 {
            text += &if self.random.below(7) == 0 {
                self.exchange()
            } else {
                self.statement(2)
            };
            text += "\n";
        }
        text += "__syncthreads();\n";
        for (row, result) in (1..).zip(results) {
            _ = writeln!(text, "output[{row} * GROUPS * THREADS + item] = {result};");
        }
        text + "}\n"
    }
}
