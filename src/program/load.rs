//! From a container's contents to a [`Program`], and the questions that are asked of one.

use super::format::{Reader, choose_reader};
use super::limits::{self, Budget};
use super::{Constants, EntryPoint, Format, Module, Program, SpecValues, Subgroups, iree, spirv, wgsl};
use crate::Options;
use crate::base::{Context, Result, text, threads};

/// What a reader found, before any code has been looked at.
pub(super) struct Contents<'a> {
    pub format: Format,
    pub pieces: Vec<Piece<'a>>,
    /// By ordinal. Without a list, every compute entry point is exported.
    pub exports: Option<Vec<Export>>,
}

pub(super) enum Piece<'a> {
    Spirv(&'a [u8]),
    Wgsl(&'a [u8]),
}

/// What a container says of a kernel.
#[derive(Default)]
pub(super) struct Export {
    pub symbol: String,
    pub module: usize,
    /// 0 for any.
    pub subgroup_size: u32,
    /// `Uniform` holds only for a kernel that uses that buffer.
    pub constants: Constants,
    pub address_table: Option<u32>,
}

/// One piece of code, with the entry points that were asked of it, in that order.
pub(super) struct Loaded {
    pub module: Module,
    pub outline: Option<spirv::Outline>,
    pub entry_points: Vec<EntryPoint>,
}

impl Program {
    /// Reads, validates and reflects on an executable. Without a `format`, the bytes decide.
    pub fn load(bytes: &[u8], format: Option<Format>, options: &Options) -> Result<Self> {
        Self::load_counted(bytes, format, None, options)
    }

    /// As [`load`](Self::load), for a caller who has layouts for this many entry points. Any other
    /// number is `FAILED_PRECONDITION`.
    pub fn load_counted(
        bytes: &[u8],
        format: Option<Format>,
        entry_points: Option<usize>,
        options: &Options,
    ) -> Result<Self> {
        limits::check("the executable's size in bytes", bytes.len(), limits::BYTES)?;
        let bare = |format, piece| Contents { format, pieces: vec![piece], exports: None };
        let contents = match choose_reader(bytes, format)? {
            Reader::Spve => iree::read_spve(bytes)?,
            Reader::Vke1 => iree::read_vke1(bytes)?,
            Reader::WgslContainer => iree::read_wgsl(bytes)?,
            Reader::Spirv => bare(Format::Spirv, Piece::Spirv(bytes)),
            Reader::Wgsl => bare(Format::Wgsl, Piece::Wgsl(bytes)),
        };
        contents.check(entry_points)?;
        let program = contents.load(options)?;
        check_count(program.entry_points.len(), entry_points)?;
        Ok(program)
    }

    /// The ordinal of the entry point with this name.
    pub fn find(&self, name: &str) -> Result<usize> {
        let names = self.entry_points.iter().map(|entry| entry.name.as_str());
        names.clone().position(|known| known == name).ok_or_else(|| {
            error!(NotFound, "there is no entry point `{name}`; the executable has {}", text::list(names))
        })
    }

    /// The entry point with this ordinal.
    pub fn entry_point(&self, ordinal: usize) -> Result<&EntryPoint> {
        let count = self.entry_points.len();
        let found = self.entry_points.get(ordinal);
        found.ok_or_else(|| error!(OutOfRange, "there is no entry point {ordinal}; the executable has {count}"))
    }

    /// An entry point's workgroup size and bytes of workgroup memory, once specialised. As in
    /// Vulkan, a value whose id the code does not have is ignored.
    pub fn specialized_shape(&self, entry: usize, values: &SpecValues) -> Result<([u32; 3], u64)> {
        let entry = self.entry_point(entry)?;
        let as_declared = entry
            .specializations
            .iter()
            .all(|constant| constant.default.is_some() && !values.contains_key(&constant.id));
        let shape = match &self.modules[entry.module] {
            _ if as_declared && !entry.workgroup_size.contains(&0) => (entry.workgroup_size, entry.workgroup_memory),
            Module::Spirv(_) => spirv::shape(self.spirv(entry.module)?, &entry.symbol, values)?,
            Module::Wgsl(module) => threads::on_large_stack(|| wgsl::shape(module, entry, values))?,
        };
        ensure!(!shape.0.contains(&0), InvalidArgument, "`{}` has a workgroup size of {:?}", entry.name, shape.0);
        Ok(shape)
    }

    pub(crate) fn spirv(&self, module: usize) -> Result<spirv::Code<'_>> {
        match (&self.modules[module], self.outlines.get(module)) {
            (Module::Spirv(words), Some(Some(outline))) => Ok(spirv::Code { words, outline }),
            _ => fail!(Internal, "module {module} was not loaded as SPIR-V"),
        }
    }
}

fn check_count(found: usize, expected: Option<usize>) -> Result<()> {
    let expected = expected.unwrap_or(found);
    ensure!(
        found == expected,
        FailedPrecondition,
        "the executable has {found} entry points, but {expected} pipeline layouts were given; they must match"
    );
    Ok(())
}

impl Piece<'_> {
    fn len(&self) -> usize {
        let (Self::Spirv(bytes) | Self::Wgsl(bytes)) = self;
        bytes.len()
    }
}

impl Contents<'_> {
    /// Hosts can tell which fault is reported first, so the order is IREE's.
    fn check(&self, expected: Option<usize>) -> Result<()> {
        let modules = self.pieces.len();
        limits::check("the number of modules", modules, limits::MODULES)?;
        limits::check("the modules' total size in bytes", self.pieces.iter().map(Piece::len).sum(), limits::BYTES)?;
        if let Some(index) = self.pieces.iter().position(|piece| piece.len() == 0) {
            fail!(InvalidArgument, "the code of shader module {index} is missing or empty");
        }
        let Some(exports) = &self.exports else { return Ok(()) };
        check_count(exports.len(), expected)?;
        for (ordinal, Export { symbol, module, subgroup_size, .. }) in exports.iter().enumerate() {
            ensure!(
                *module < modules,
                InvalidArgument,
                "entry point {ordinal} refers to shader module {module}, but there are {modules}"
            );
            ensure!(!symbol.is_empty(), InvalidArgument, "entry point {ordinal} has no name");
            ensure!(
                *subgroup_size == 0 || subgroup_size.is_power_of_two(),
                InvalidArgument,
                "entry point {ordinal} requires a subgroup size of {subgroup_size}, which is not a power of two"
            );
        }
        Ok(())
    }

    fn load(&self, options: &Options) -> Result<Program> {
        let mut wanted = vec![Vec::new(); self.pieces.len()];
        for export in self.exports.iter().flatten() {
            wanted[export.module].push(export.symbol.as_str());
        }
        let budget = Budget::default();
        let loaded = threads::map_in_parallel(self.pieces.len(), |index| {
            let symbols = self.exports.as_ref().map(|_| wanted[index].as_slice());
            let loaded = match self.pieces[index] {
                Piece::Spirv(bytes) => spirv::load(bytes, symbols, options, &budget),
                Piece::Wgsl(bytes) => wgsl::load(bytes, symbols, &budget),
            };
            if symbols.is_some() { loaded.context(|| format!("in shader module {index}")) } else { loaded }
        })?;

        let (modules, (outlines, mut found)): (_, (_, Vec<_>)) =
            loaded.into_iter().map(|one| (one.module, (one.outline, one.entry_points.into_iter()))).unzip();
        let entry_points = match &self.exports {
            Some(exports) => {
                exports.iter().filter_map(|export| Some(export.describe(found[export.module].next()?))).collect()
            }
            None => found.into_iter().flatten().collect(),
        };
        Ok(Program { format: self.format, modules, entry_points, outlines })
    }
}

impl Export {
    fn describe(&self, mut entry: EntryPoint) -> EntryPoint {
        entry.module = self.module;
        entry.address_table = self.address_table;
        if self.subgroup_size != 0 {
            entry.subgroups = Subgroups::Exactly(self.subgroup_size);
        }
        let is_uniform = |slot| {
            entry.bindings.iter().any(|used| used.slot == slot && used.kind == super::BindingKind::UniformBuffer)
        };
        entry.constants = match self.constants {
            Constants::Uniform(slot) if !is_uniform(slot) => Constants::Push,
            constants => constants,
        };
        entry
    }
}

/// Reflects on `symbols`, or without them on all of `known`, a module's compute entry points.
pub(super) fn reflect_each<T>(
    known: &[(&str, T)],
    symbols: Option<&[&str]>,
    budget: &Budget,
    reflect: impl Fn(&T) -> Result<EntryPoint>,
) -> Result<Vec<EntryPoint>> {
    limits::check("the number of entry points", known.len(), limits::ENTRY_POINTS)?;
    ensure!(symbols.is_some() || !known.is_empty(), InvalidArgument, "the code has no compute entry point");
    let names: Vec<_> = known.iter().map(|(name, _)| *name).collect();
    let by_name: std::collections::HashMap<_, _> = known.iter().map(|(name, kernel)| (*name, kernel)).collect();
    let reflect_one = |&symbol: &&str| {
        let kernel = by_name.get(symbol).ok_or_else(|| {
            error!(InvalidArgument, "the code has no compute entry point `{symbol}`; it has {}", text::list(&names))
        })?;
        let entry = reflect(kernel).context(|| format!("in entry point `{symbol}`"))?;
        budget.spend_on(&entry)?;
        Ok(EntryPoint { name: symbol.into(), symbol: symbol.into(), ..entry })
    };
    symbols.unwrap_or(&names).iter().map(reflect_one).collect()
}
