//! The Metal Shading Language, from WGSL of any stage or from any program's kernel.
//!
//! One entry point is isolated (`overrides`), checked (`support`), given Metal's indices (`layout`,
//! `vertex`) and changed (`pixel_local`, `sample_mask`, `rename`). naga writes it, and `finish` edits that text
//! where naga has no option for what a host needs.

pub(crate) mod compilation;
mod finish;
mod layout;
mod outputs;
mod overrides;
mod pixel_local;
mod rename;
mod request;
mod sample_mask;
mod support;
mod translation;
mod vertex;
mod vertex_formats;

pub use request::*;
pub use translation::*;

use crate::base::{Context, Result, dump, helpers, text};
use crate::program::{self, Program, WgslModule, wgsl};
use crate::translate::{NamedValues, ir::metal};
use crate::{Options, cache};
use naga::back::msl;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

/// Translates one entry point of WGSL. Without a name, the code must have only one.
pub fn from_wgsl(
    source: &[u8],
    entry_point: Option<&str>,
    request: &Request,
    options: &Options,
) -> Result<Translation> {
    let key = postcard::to_stdvec(&(entry_point, request)).map_err(|cause| error!(Internal, "{cause}"))?;
    let translation = cache::remember(options, cache::Kind::Translation, &[b"msl", source, &key], || {
        helpers::on_large_stack(|| {
            let (plain, pixel_locals) = text::from_file(source).ok().and_then(wgsl::pixel_local::as_private).unzip();
            let (module, outline) = wgsl::parse(plain.as_ref().map_or(source, String::as_bytes))?;
            let pixel_locals = pixel_locals.unwrap_or_default();
            let is_declared =
                |name: &&String| module.ir.global_variables.iter().any(|(_, it)| it.name.as_ref() == Some(*name));
            if let Some(name) = pixel_locals.iter().find(|name| !is_declared(name)) {
                fail!(
                    InvalidArgument,
                    "the pixel local `{name}` must be outside any function, with a name that is not reserved"
                );
            }
            let name = choose(&module, entry_point)?;
            outline.warnings.iter().for_each(|warning| log!(Warning, "{warning}"));
            let code = wgsl::WgslView { module: &module, outline: &outline };
            let translated =
                overrides::isolate(code, name, &request.overrides).and_then(|ir| emit(ir, &pixel_locals, request));
            translated.context(|| format!("in entry point `{name}`"))
        })
    })?;
    dump(translation, options)
}

/// Translates a kernel of any format, with its specialisation constants at their defaults.
///
/// It means what it does on a device: names are kept, arithmetic is IEEE's, and indices are checked
/// only if the options ask.
pub fn from_program(program: &Program, entry: usize, options: &Options) -> Result<Translation> {
    from_program_with(program, entry, &NamedValues::default(), options)
}

/// As [`from_program`], with values for overrides and specialisation constants.
pub fn from_program_with(
    program: &Program,
    entry: usize,
    values: &NamedValues,
    options: &Options,
) -> Result<Translation> {
    let (name, values) = (&program.entry_point(entry)?.name, values.for_only(program.entry_point(entry)?)?);
    super::portable::aliasing::refuse(program, entry, "MSL")?;
    let request =
        Request { rename_symbols: false, robustness: options.checked, strict_math: true, ..Request::default() };
    let mut translation = helpers::on_large_stack(|| {
        let (kernel, foreign) = super::portable::lower(program, entry, &values, true)?;
        let mut translation = emit(kernel.module, &[], &request).context(|| format!("in entry point `{name}`"))?;
        foreign.iter().try_for_each(|function| finish::define(&mut translation, function)).map(|()| translation)
    })?;
    let is_texels =
        |kind| matches!(kind, program::BindingKind::UniformTexels(_) | program::BindingKind::StorageTexels(_));
    if program.entry_points[entry].bindings.iter().any(|binding| is_texels(binding.kind)) {
        translation.source = translation.source.replace("metal::texture1d<", "metal::texture_buffer<");
    }
    translation.source.insert_str(0, &super::portable::subgroup_warning(&program.entry_points[entry]));
    dump(translation, options)
}

fn choose<'a>(module: &'a WgslModule, wanted: Option<&str>) -> Result<&'a str> {
    let names = || module.ir.entry_points.iter().map(|entry| entry.name.as_str());
    ensure!(names().len() > 0, InvalidArgument, "the WGSL has no entry point");
    let found = match wanted {
        Some(wanted) => names().find(|&name| name == wanted),
        None => names().next().filter(|_| names().len() == 1),
    };
    found.ok_or_else(|| match wanted {
        Some(wanted) => error!(NotFound, "there is no entry point `{wanted}`; the WGSL has {}", text::list(names())),
        None => error!(InvalidArgument, "name an entry point; the WGSL has {}", text::list(names())),
    })
}

/// `ir` has one entry point and no overrides left.
fn emit(mut ir: naga::Module, pixel_locals: &[String], request: &Request) -> Result<Translation> {
    naga::compact::compact(&mut ir, naga::compact::KeepUnused::No);
    let stage = support::stage(ir.entry_points[0].stage)?;
    let attachments = pixel_local::apply(&mut ir, pixel_locals, stage, request)?;
    metal::prepare(&mut ir)?;
    let mut info = support::validate(&ir)?;
    let (workgroup_size, threadgroup_allocations) = support::workgroup(&ir, &info, request)?;
    let mut layout = layout::ArgumentTables::flatten(&ir, &info, stage, request)?;
    let pulled = vertex::pull(&ir, stage, request, &mut layout)?;
    layout.place_immediates(&ir, &info)?;
    if stage == Stage::Fragment && request.sample_mask != u32::MAX {
        sample_mask::apply(&mut ir, request.sample_mask);
        info = support::validate(&ir)?;
    }
    rename::apply(&mut ir, request.rename_symbols);

    let language_version = support::language_version(&ir);
    let pipeline = msl::PipelineOptions {
        allow_and_force_point_size: request.point_size && stage == Stage::Vertex,
        vertex_pulling_transform: !pulled.is_empty(),
        vertex_buffer_mappings: pulled.clone(),
        ..Default::default()
    };
    let options = msl::Options {
        lang_version: language_version,
        per_entry_point_map: [(ir.entry_points[0].name.clone(), layout.targets.clone())].into(),
        ..switches(request)
    };
    let (code, mut written) = msl::write_string(&ir, &info, &options, &pipeline)
        .map_err(|cause| error!(Unimplemented, "it cannot be translated to MSL: {}", wgsl::explain(&cause)))?;
    let entry_point = written.entry_point_names.remove(0).map_err(|cause| error!(Internal, "{cause}"))?;

    let code = pixel_local::read_attachments(code, &attachments)?;
    let code = finish::number_threadgroups(&finish::bound_vertex_reads(code, &pulled)?, &entry_point)?;
    let (code, needs_lengths) = finish::index_lengths(finish::order_all_memory(&code), &layout)?;
    let mut translation = Translation {
        source: String::new(),
        entry_point,
        stage,
        workgroup_size,
        threadgroup_allocations,
        resources: layout.into_resources(needs_lengths)?,
        needs_lengths,
        has_invariant: code.contains("[[position, invariant]]"),
        math_mode: if request.strict_math { MathMode::Safe } else { MathMode::Fast },
        language_version,
    };
    translation.source = finish::preamble(&translation) + &code;
    Ok(translation)
}

fn switches(request: &Request) -> msl::Options {
    let policy = if request.robustness { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
    msl::Options {
        fake_missing_bindings: false,
        bounds_check_policies: BoundsCheckPolicies {
            index: policy,
            buffer: policy,
            image_load: policy,
            binding_array: policy,
        },
        // Metal's compiler assumes that loops end, and removes index checks on the strength of it.
        force_loop_bounding: request.robustness,
        zero_initialize_workgroup_memory: request.zero_workgroup_memory,
        emit_int_div_checks: request.guard_division,
        ..Default::default()
    }
}

fn dump(translation: Translation, options: &Options) -> Result<Translation> {
    if let Some(folder) = &options.dump_dir {
        dump::write_variant(folder, &translation.entry_point, "metal", translation.source.as_bytes())?;
    }
    Ok(translation)
}
