//! From a container's contents to a [`Program`], and the questions that are asked of one.

use super::contents::{Contents, Export, Piece};
use super::format::{Reader, choose_reader};
use super::limits::{self, Budget};
use super::{
    Argument, ArgumentKind, BindingKind, Constants, EntryPoint, Format, Module, Outline, Place, Program, SpecValues,
    Subgroups,
};
use super::{iree, mistakes, spirv, tvm, vmfb, wgsl};
use crate::Options;
use crate::base::{Context, Result, helpers, text};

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
        Self::load_any(bytes, None, format, entry_points, options)
    }

    /// As [`load`](Self::load), with the name of the executable to take from a `.vmfb`. It needs one
    /// if it has several.
    pub fn load_named(
        bytes: &[u8],
        executable: Option<&str>,
        format: Option<Format>,
        options: &Options,
    ) -> Result<Self> {
        Self::load_any(bytes, executable, format, None, options)
    }

    fn load_any(
        bytes: &[u8],
        executable: Option<&str>,
        format: Option<Format>,
        count: Option<usize>,
        options: &Options,
    ) -> Result<Self> {
        if let Some(all) = vmfb::executables(bytes)? {
            let chosen = vmfb::choose(&all, executable, format)?;
            let loaded = Self::load_executable(&chosen.bytes, format, count, options);
            return loaded.context(|| format!("in executable `{}`", chosen.name));
        }
        if let Some(name) = executable {
            fail!(
                InvalidArgument,
                "the executable `{name}` is asked for, but only a .vmfb has executables to choose from"
            );
        }
        Self::load_executable(bytes, format, count, options)
    }

    fn load_executable(bytes: &[u8], format: Option<Format>, count: Option<usize>, options: &Options) -> Result<Self> {
        limits::check("the executable's size in bytes", bytes.len(), limits::BYTES)?;
        let bare = |format, piece| Contents { format, pieces: vec![piece], exports: None };
        let program = match choose_reader(bytes, format)? {
            Reader::Spve => iree::read_spve(bytes)?.load(count, options),
            Reader::Vke1 => iree::read_vke1(bytes)?.load(count, options),
            Reader::WgslContainer => iree::read_wgsl(bytes)?.load(count, options),
            Reader::Wgs1 => iree::read_wgs1(bytes)?.load(count, options),
            Reader::Spirv => bare(Format::Spirv, Piece::Spirv(bytes)).load(count, options),
            Reader::Wgsl => {
                mistakes::check(bytes)?;
                bare(Format::Wgsl, Piece::Wgsl(bytes))
                    .load(count, options)
                    .map_err(|cause| mistakes::explain(bytes, cause))
            }
            Reader::TvmBlob => tvm::load(bytes, options),
            Reader::Elf => tvm::load(tvm::in_object(bytes)?, options),
            Reader::Archive => tvm::load(&tvm::in_archive(bytes)?, options),
            Reader::TvmFile => fail!(
                InvalidArgument,
                "this is a .vulkan file of TVM's, whose kernels are described in the .tvm_meta.json beside it; \
                 load it by its path"
            ),
            Reader::Vmfb => fail!(InvalidArgument, "a .vmfb is inside another"),
        }?;
        ensure!(
            format != Some(Format::Clspv) || program.format == Format::Clspv,
            InvalidArgument,
            "the format is given as `clspv`, but this SPIR-V has no NonSemantic.ClspvReflection; it may have been stripped"
        );
        check_count(program.entry_points.len(), count)?;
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
            Module::Wgsl(_) => helpers::on_large_stack(|| wgsl::shape(self.wgsl(entry.module)?, entry, values))?,
        };
        ensure!(!shape.0.contains(&0), InvalidArgument, "`{}` has a workgroup size of {:?}", entry.name, shape.0);
        Ok(shape)
    }

    /// What the code's standard rejects, and Halyard runs all the same. Loading writes each to the log too.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        let of_wgsl = self.outlines.iter().filter_map(|it| if let Outline::Wgsl(it) = it { Some(it) } else { None });
        of_wgsl.flat_map(|outline| &outline.warnings).map(String::as_str)
    }

    pub(crate) fn wgsl(&self, module: usize) -> Result<wgsl::WgslView<'_>> {
        match (&self.modules[module], self.outlines.get(module)) {
            (Module::Wgsl(module), Some(Outline::Wgsl(outline))) => Ok(wgsl::WgslView { module, outline }),
            _ => fail!(Internal, "module {module} was not loaded as WGSL"),
        }
    }

    pub(crate) fn spirv(&self, module: usize) -> Result<spirv::SpirvView<'_>> {
        match (&self.modules[module], self.outlines.get(module)) {
            (Module::Spirv(words), Some(Outline::Spirv(outline))) => Ok(spirv::SpirvView { words, outline }),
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

    pub fn load(&self, expected: Option<usize>, options: &Options) -> Result<Program> {
        self.check(expected)?;
        let mut wanted = vec![Vec::new(); self.pieces.len()];
        for export in self.exports.iter().flatten() {
            wanted[export.module].push(export.symbol.as_str());
        }
        let budget = Budget::default();
        let mut loaded = helpers::map_in_parallel(self.pieces.len(), |index| {
            let symbols = self.exports.as_ref().map(|_| wanted[index].as_slice());
            let loaded = match self.pieces[index] {
                Piece::Spirv(bytes) => spirv::load(bytes, self.format == Format::Spirv, symbols, options, &budget),
                Piece::Wgsl(bytes) => wgsl::load(bytes, symbols, &budget),
            };
            if symbols.is_some() || self.pieces.len() > 1 {
                loaded.context(|| format!("in shader module {index}"))
            } else {
                loaded
            }
        })?;

        let stated = options.subgroup_size.map(Subgroups::Exactly);
        for entry in loaded.iter_mut().flat_map(|one| &mut one.entry_points) {
            entry.subgroups = stated.filter(|_| entry.subgroups != Subgroups::Unused).unwrap_or(entry.subgroups);
        }
        let is_clspv = loaded.iter().any(|one| one.is_clspv);
        let (modules, (outlines, mut found)): (Vec<_>, (_, Vec<_>)) =
            loaded.into_iter().map(|one| (one.module, (one.outline, one.entry_points.into_iter()))).unzip();
        let mut entry_points = Vec::new();
        for export in self.exports.iter().flatten() {
            entry_points.extend(found[export.module].next().map(|entry| export.describe(entry, &budget)).transpose()?);
        }
        for (module, rest) in found.into_iter().enumerate() {
            entry_points.extend(rest.map(|entry| EntryPoint { module, ..entry }));
        }
        entry_points.iter_mut().for_each(|entry| Argument::name_all(&mut entry.arguments));
        let format = if is_clspv { Format::Clspv } else { self.format };
        let fingerprints = modules.iter().map(Module::fingerprint).collect();
        Ok(Program { format, modules, entry_points, outlines, fingerprints })
    }
}

impl Export {
    fn describe(&self, mut entry: EntryPoint, budget: &Budget) -> Result<EntryPoint> {
        entry.module = self.module;
        entry.address_table = self.address_table;
        if self.subgroup_size != 0 {
            entry.subgroups = Subgroups::Exactly(self.subgroup_size);
        }
        let uniform = |slot| entry.bindings.iter().find(|it| it.slot == slot && it.kind == BindingKind::UniformBuffer);
        entry.constants = match self.constants {
            Constants::Uniform(slot) if uniform(slot).is_none() => Constants::Push,
            constants => constants,
        };
        let arguments = &mut entry.arguments;
        match entry.constants {
            Constants::Push => {}
            Constants::PushAfter(start) => {
                arguments.retain(|argument| !matches!(argument.place, Place::Push(_)));
                arguments.extend((0..self.address_table.unwrap_or(0)).map(|index| Argument {
                    name: String::new(),
                    type_name: String::new(),
                    kind: ArgumentKind::Buffer,
                    place: Place::AddressTable(index),
                }));
                let size = entry.push_constant_size.saturating_sub(start);
                arguments.extend(Argument::constants(size.into(), |offset| Place::Push(start + offset))?);
            }
            Constants::Uniform(slot) => {
                arguments.retain(|argument| argument.place != Place::Binding(slot));
                let size = uniform(slot).map_or(0, |binding| binding.min_size);
                arguments.extend(Argument::constants(size, |offset| Place::Block(slot, offset))?);
            }
        }
        budget.spend(arguments.len())?;
        Ok(entry)
    }
}
