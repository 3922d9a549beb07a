//! The `.tvm_meta.json` that describes the kernels of a `.vulkan` file.

use super::DataType;
use super::blob::Infos;
use crate::base::{Result, text};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Meta {
    func_info: BTreeMap<String, Info>,
}

#[derive(Deserialize)]
struct Info {
    arg_types: Vec<String>,
}

pub fn read(bytes: &[u8]) -> Result<Infos> {
    let meta: Meta =
        serde_json::from_str(text::from_file(bytes)?).map_err(|cause| error!(InvalidArgument, "{cause}"))?;
    let parameters = |info: Info| info.arg_types.iter().map(|name| DataType::parse(name)).collect::<Result<_>>();
    meta.func_info.into_iter().map(|(name, info)| Ok((name, parameters(info)?))).collect()
}
