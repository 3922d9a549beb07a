//! Assembles text to a `.vmfb`, so that tests can reach the opcodes and imports that compilers seldom use.
//!
//! `func NAME CONVENTION ARGUMENT...` starts an exported function. `test NAME RESULT_KINDS ...` starts one with no
//! arguments; the rest of that line is for the test runner. Other lines are a `label:` or an instruction of
//! opcodes.txt, whose operands are spelt with these letters:
//!
//! | Letter | Operand |
//! |---|---|
//! | `i I f F` | A register such as `%x`, or a number |
//! | `r` | A register such as `&x` (`&x!` at its last use), `null`, or a constant: text, `hex:01ff` or `file:PATH` |
//! | `4 8 h H` | An immediate: a 32-bit or 64-bit integer, or a float of those sizes |
//! | `t s k m` | A type, text, a constant, or an import |
//! | `l` | Registers with commas between them, or `-` |
//! | `e E` | An edge such as `label,%from>%to`, or any number of them |
//! | `c v y` | A callee, its arguments, `->` and its results; `v` if variadic, `y` for a label to go on at |
//! | `R` | The function's results |
//!
//! An import is written `name:signature`, with `?` in front if it is optional. A line that starts with one calls it.
//! A variadic argument is written as `l` is.

use flatbuffers::{FlatBufferBuilder, TableFinishedWIPOffset, WIPOffset};
use std::collections::{BTreeSet, HashMap};

pub struct Opcode {
    pub number: u16,
    pub name: &'static str,
    pub operands: &'static str,
    pub examples: String,
}

pub fn opcodes() -> Vec<Opcode> {
    let opcode = |line: &'static str| {
        let words: Vec<_> = line.split_whitespace().collect();
        let number = u16::from_str_radix(words[0], 16).unwrap();
        Opcode { number, name: words[1], operands: words[2], examples: words[3..].join(" ") }
    };
    include_str!("opcodes.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(opcode).collect()
}

#[derive(Default)]
pub struct Assembly {
    pub version: u32,
    pub dependencies: Vec<(&'static str, u32)>,
    pub imports: Vec<String>,
    pub functions: Vec<Function>,
    pub used_opcodes: BTreeSet<u16>,
    opcodes: Vec<Opcode>,
    types: Vec<String>,
    constants: Vec<String>,
}

#[derive(Default)]
pub struct Function {
    pub header: Vec<String>,
    pub convention: String,
    pub code: Vec<u8>,
    word_count: u16,
    reference_count: u16,
    registers: HashMap<String, u16>,
    labels: HashMap<String, u32>,
    /// Where each label is used.
    targets: Vec<(usize, String)>,
}

/// Operands are gathered before they are written, because a literal needs an instruction of its own first.
enum Operand {
    Bytes(Vec<u8>),
    List { count: usize, entries: Vec<u16> },
    Target(String),
}

type Words<'a> = std::slice::Iter<'a, String>;

fn index_in(table: &mut Vec<String>, name: &str) -> u32 {
    if !table.iter().any(|known| known == name) {
        table.push(name.into());
    }
    table.iter().position(|known| known == name).unwrap() as u32
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter(|&item| item != "-")
}

fn bytes<const N: usize>(bytes: [u8; N]) -> Operand {
    Operand::Bytes(bytes.into())
}

fn list(entries: Vec<u16>) -> Operand {
    Operand::List { count: entries.len(), entries }
}

impl Function {
    fn register(&mut self, name: &str, words: u16) -> u16 {
        let (name, last_use) = name.strip_suffix('!').map_or((name, 0), |name| (name, 0x4000));
        let allocate = || {
            if !name.starts_with('%') {
                self.reference_count += 1;
                return (self.reference_count - 1) | 0x8000;
            }
            self.word_count = self.word_count.next_multiple_of(words) + words;
            self.word_count - words
        };
        *self.registers.entry(name.into()).or_insert_with(allocate) | last_use
    }

    fn write(&mut self, operand: Operand) {
        match operand {
            Operand::Bytes(bytes) => self.code.extend(bytes),
            Operand::List { count, entries } => {
                self.code.resize(self.code.len().next_multiple_of(2), 0);
                self.code.extend([count as u16].into_iter().chain(entries).flat_map(u16::to_le_bytes));
            }
            Operand::Target(label) => {
                self.targets.push((self.code.len(), label));
                self.code.extend([0; 4]);
            }
        }
    }

    fn edge(&mut self, text: &str) -> [Operand; 2] {
        let (label, copies) = text.split_once(',').unwrap_or((text, "-"));
        let entries: Vec<_> = items(copies).flat_map(|copy| copy.split('>')).map(|it| self.register(it, 2)).collect();
        [Operand::Target(label.into()), Operand::List { count: entries.len() / 2, entries }]
    }
}

impl Assembly {
    pub fn new(source: &str) -> Self {
        let lines: Vec<_> =
            source.lines().map(|line| shlex::split(line).unwrap()).filter(|it| !it.is_empty()).collect();
        let bodies: Vec<_> = lines.chunk_by(|_, next| !matches!(&*next[0], "func" | "test")).collect();
        let declare = |body: &&[Vec<String>]| {
            let header = body[0].clone();
            let convention = if header[0] == "test" { format!("v_{}", header[2]) } else { header[2].clone() };
            Function { header, convention, ..Function::default() }
        };
        let functions = bodies.iter().map(declare).collect();
        let mut this = Self { version: 17, opcodes: opcodes(), functions, ..Self::default() };
        for (index, body) in bodies.into_iter().enumerate() {
            let mut function = declare(&body);
            for (name, kind) in body[0][3..].iter().zip(function.convention.clone().chars()) {
                if body[0][0] == "func" {
                    function.register(name, if kind.is_uppercase() { 2 } else { 1 });
                }
            }
            this.instruction(&mut function, "block", &[]);
            body[1..].iter().for_each(|line| this.line(&mut function, line));
            for (at, label) in &function.targets {
                function.code[*at..][..4].copy_from_slice(&function.labels[label].to_le_bytes());
            }
            this.functions[index] = function;
        }
        this
    }

    fn line(&mut self, function: &mut Function, words: &[String]) {
        match words[0].split_once(':') {
            None => self.instruction(function, &words[0], &words[1..]),
            Some((label, "")) => {
                function.labels.insert(label.into(), function.code.len() as u32);
                self.instruction(function, "block", &[]);
            }
            Some((_, signature)) if signature.contains('C') => self.instruction(function, "call.variadic", words),
            Some(_) => self.instruction(function, "call", words),
        }
    }

    fn instruction(&mut self, function: &mut Function, name: &str, words: &[String]) {
        let opcode = self.opcodes.iter().find(|opcode| opcode.name == name).expect(name);
        let (number, letters, words) = (opcode.number, opcode.operands, &mut words.iter());
        let (mut operands, mut kind) = (Vec::new(), 'r');
        for letter in letters.chars() {
            let mut word = || words.next().unwrap_or_else(|| panic!("`{name}` lacks an operand"));
            match letter {
                '4' => operands.push(bytes((word().parse::<i64>().unwrap() as u32).to_le_bytes())),
                '8' => operands.push(bytes(word().parse::<i64>().unwrap().to_le_bytes())),
                'h' => operands.push(bytes(word().parse::<f32>().unwrap().to_le_bytes())),
                'H' => operands.push(bytes(word().parse::<f64>().unwrap().to_le_bytes())),
                't' => operands.push(bytes(index_in(&mut self.types, word()).to_le_bytes())),
                'k' => operands.push(bytes(index_in(&mut self.constants, word()).to_le_bytes())),
                'm' => operands.push(bytes(self.callee(word()).0.to_le_bytes())),
                's' => {
                    let text = word().as_bytes();
                    operands.push(Operand::Bytes([&(text.len() as u16).to_le_bytes(), text].concat()));
                }
                'l' => operands.push(list(items(word()).map(|item| self.value(function, kind, item)).collect())),
                'e' => operands.extend(function.edge(word())),
                'E' => {
                    operands.push(bytes((words.len() as u16).to_le_bytes()));
                    operands.extend(words.flat_map(|edge| function.edge(edge)));
                }
                'R' => {
                    let kinds = function.convention.split_once('_').unwrap().1.to_owned();
                    operands.push(self.values(function, &kinds, words));
                }
                'c' | 'v' => operands = self.call(function, letter == 'v', words),
                'y' => operands.insert(operands.len() - 1, Operand::Target(word().clone())),
                '-' => {}
                _ => {
                    kind = letter;
                    operands.push(bytes(self.value(function, kind, word()).to_le_bytes()));
                }
            }
        }
        assert_eq!(words.next(), None, "`{name}` has too many operands");
        self.used_opcodes.insert(number);
        function.code.extend(&number.to_be_bytes()[usize::from(number <= 0xFF)..]);
        operands.into_iter().for_each(|operand| function.write(operand));
    }

    /// A register, into which a literal is first loaded.
    fn value(&mut self, function: &mut Function, kind: char, word: &str) -> u16 {
        if word.starts_with(['%', '&']) || word == "null" {
            return function.register(word, 2);
        }
        let (load, prefix) = match kind {
            'i' => ("const.i32", '%'),
            'I' => ("const.i64", '%'),
            'f' => ("const.f32", '%'),
            'F' => ("const.f64", '%'),
            _ => ("rodata", '&'),
        };
        let register = format!("{prefix}{}", function.code.len());
        self.instruction(function, load, &[word.into(), register.clone()]);
        function.register(&register, 2)
    }

    fn values(&mut self, function: &mut Function, kinds: &str, words: &mut Words) -> Operand {
        list(kinds.replace('v', "").chars().zip(words).map(|(kind, word)| self.value(function, kind, word)).collect())
    }

    /// Its number and its convention.
    fn callee(&mut self, name: &str) -> (u32, String) {
        if let Some((_, signature)) = name.split_once(':') {
            return (index_in(&mut self.imports, name) | 1 << 31, signature.into());
        }
        let index = self.functions.iter().position(|function| function.header[1] == name).expect(name);
        (index as u32, self.functions[index].convention.clone())
    }

    fn call(&mut self, function: &mut Function, is_variadic: bool, words: &mut Words) -> Vec<Operand> {
        let (callee, convention) = self.callee(words.next().unwrap());
        let (argument_kinds, result_kinds) = convention.split_once('_').unwrap();
        let (mut kinds, mut sizes, mut arguments) = (argument_kinds.chars().filter(|&it| it != 'v'), vec![], vec![]);
        while let Some(kind) = kinds.next() {
            let word = words.next().unwrap_or_else(|| panic!("a call of `{convention}` lacks an argument"));
            if kind == 'C' {
                let tuple: Vec<_> = kinds.by_ref().take_while(|&kind| kind != 'D').collect();
                sizes.push((items(word).count() / tuple.len()) as u16);
                arguments
                    .extend(items(word).zip(tuple.iter().cycle()).map(|(it, &kind)| self.value(function, kind, it)));
            } else {
                sizes.push(u16::MAX);
                arguments.push(self.value(function, kind, word));
            }
        }
        if result_kinds != "v" {
            assert_eq!(words.next().unwrap(), "->", "in a call of `{convention}`");
        }
        let (sizes, results) = (is_variadic.then(|| list(sizes)), self.values(function, result_kinds, words));
        [Some(bytes(callee.to_le_bytes())), sizes, Some(list(arguments)), Some(results)].into_iter().flatten().collect()
    }

    /// The file, with the slots of schemas/vmfb.fbs. It has 64 bytes of scalar globals, and four references.
    pub fn to_vmfb(&self) -> Vec<u8> {
        use Field::*;
        let signature = |convention: &str| vec![(0, Text(format!("0{convention}")))];
        let import = |import: &String| {
            let (name, convention) = import.trim_start_matches('?').split_once(':').unwrap();
            let flags = if import.starts_with('?') { 2 } else { 1 };
            vec![(0, Text(name.into())), (1, Table(signature(convention))), (2, Number(flags))]
        };
        let constant = |text: &String| match text.split_once(':') {
            Some(("hex", digits)) => hex::decode(digits).unwrap(),
            Some(("file", path)) => std::fs::read(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap(),
            _ => text.clone().into(),
        };
        let (mut code, mut descriptors) = (Vec::new(), Vec::new());
        for function in &self.functions {
            let counts = u32::from(function.word_count) | u32::from(function.reference_count) << 16;
            descriptors.push([code.len() as u32, function.code.len() as u32, 0, 0, counts]);
            code.extend(&function.code);
        }
        let dependency = |&(name, version): &(&str, u32)| vec![(0, Text(name.into())), (1, Number(version))];
        let export = |(it, index): (&Function, u32)| vec![(0, Text(it.header[1].clone())), (1, Number(index))];
        let root = [
            (4, Tables(self.types.iter().map(|name| vec![(0, Text(name.clone()))]).collect())),
            (5, Tables(self.dependencies.iter().map(dependency).collect())),
            (6, Tables(self.imports.iter().map(import).collect())),
            (7, Tables(self.functions.iter().zip(0..).map(export).collect())),
            (8, Tables(self.functions.iter().map(|function| signature(&function.convention)).collect())),
            (9, Tables(self.constants.iter().map(|text| vec![(2, Bytes(constant(text)))]).collect())),
            (11, Table(vec![(0, Number(64)), (1, Number(4))])),
            (12, Descriptors(descriptors)),
            (13, Number(self.version << 16)),
            (14, Bytes(code)),
        ];
        let mut builder = FlatBufferBuilder::new();
        let root = table(&mut builder, &root);
        builder.finish_size_prefixed(root, Some("IREE"));
        builder.finished_data().into()
    }
}

enum Field {
    Number(u32),
    Text(String),
    Bytes(Vec<u8>),
    Descriptors(Vec<[u32; 5]>),
    Table(Vec<(u16, Field)>),
    Tables(Vec<Vec<(u16, Field)>>),
}

/// Each field comes with its slot.
fn table(builder: &mut FlatBufferBuilder, fields: &[(u16, Field)]) -> WIPOffset<TableFinishedWIPOffset> {
    let mut write = |field: &Field| match field {
        Field::Number(number) => *number,
        Field::Text(text) => builder.create_string(text).value(),
        Field::Bytes(bytes) => builder.create_vector(bytes).value(),
        Field::Descriptors(rows) => {
            builder.start_vector::<u32>(5 * rows.len());
            rows.iter().flatten().rev().for_each(|&word| _ = builder.push(word));
            builder.end_vector::<u32>(rows.len()).value()
        }
        Field::Table(fields) => table(builder, fields).value(),
        Field::Tables(rows) => {
            let rows: Vec<_> = rows.iter().map(|fields| table(builder, fields)).collect();
            builder.create_vector(&rows).value()
        }
    };
    let written: Vec<_> = fields.iter().map(|(_, field)| write(field)).collect();
    let start = builder.start_table();
    for ((slot, field), value) in fields.iter().zip(written) {
        match field {
            Field::Number(_) => builder.push_slot_always(4 + 2 * slot, value),
            _ => builder.push_slot_always(4 + 2 * slot, WIPOffset::<()>::new(value)),
        }
    }
    builder.end_table(start)
}
