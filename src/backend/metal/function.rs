//! From MSL to an `MTLFunction`.

use crate::base::Result;
use crate::translate::msl::compilation::Compilation;
use objc2::rc::{Retained, autoreleasepool};
use objc2::runtime::ProtocolObject;
use objc2_foundation::NSString;
use objc2_metal::{MTLCompileOptions, MTLDevice, MTLFunction, MTLLanguageVersion, MTLLibrary};

type Owned<Protocol> = Retained<ProtocolObject<Protocol>>;

/// The function, with the library that it is in.
pub fn compile(
    device: &ProtocolObject<dyn MTLDevice>,
    compilation: &Compilation,
) -> Result<(Owned<dyn MTLLibrary>, Owned<dyn MTLFunction>)> {
    // Metal's errors are autoreleased, and the caller's thread may have no pool.
    autoreleasepool(|_| {
        let options = MTLCompileOptions::new();
        options.setLanguageVersion(MTLLanguageVersion(compilation.language_version as usize));
        options.setPreserveInvariance(compilation.preserves_invariance);
        #[allow(deprecated, reason = "`mathMode` needs macOS 15, and leaves the maths functions fast")]
        options.setFastMathEnabled(compilation.has_fast_math);
        // With only warnings, Metal gives a library too, which makes this a success.
        let library = device
            .newLibraryWithSource_options_error(&NSString::from_str(compilation.source), Some(&options))
            .map_err(|error| compilation.refusal(&error.localizedDescription().to_string()))?;
        let function = library.newFunctionWithName(&NSString::from_str(compilation.entry_point));
        let function = function.ok_or_else(|| compilation.refusal("the library has no function of that name"))?;
        function.setLabel(Some(&NSString::from_str(&compilation.label)));
        Ok((library, function))
    })
}
