//! Compiling with safe maths through wgpu-hal, which always leaves Metal's fast maths on.
//!
//! It is given a stand-in for the `MTLDevice`, which changes that one option and forwards every other message.

use objc2::rc::Retained;
use objc2::runtime::{AnyObject, Bool, NSObject, NSObjectProtocol, ProtocolObject, Sel};
use objc2::{AnyThread, DefinedClass, define_class, msg_send};
use objc2_foundation::NSString;
use objc2_metal::{MTLCompileOptions, MTLDevice};
use wgpu_hal::{DynDevice, metal};
use wgpu_types::{Features, Limits};

type Device = Retained<ProtocolObject<dyn MTLDevice>>;

define_class!(
    // SAFETY: `NSObject` asks nothing of a subclass.
    #[unsafe(super(NSObject))]
    #[ivars = Device]
    struct SafeMathDevice;

    impl SafeMathDevice {
        /// The library and the error pass through as pointers, with the ownership that Metal gave them.
        #[unsafe(method(newLibraryWithSource:options:error:))]
        fn new_library(
            &self,
            source: &NSString,
            options: Option<&MTLCompileOptions>,
            error: *mut *mut AnyObject,
        ) -> *mut AnyObject {
            #[allow(deprecated, reason = "`mathMode` needs macOS 15, and leaves the maths functions fast")]
            options.inspect(|options| options.setFastMathEnabled(false));
            // SAFETY: it is the message that was received, sent to a device.
            unsafe { msg_send![&**self.ivars(), newLibraryWithSource: source, options: options, error: error] }
        }

        #[unsafe(method(forwardingTargetForSelector:))]
        fn forwarding_target(&self, _: Sel) -> *mut AnyObject {
            Retained::as_ptr(self.ivars()).cast_mut().cast()
        }

        #[unsafe(method(respondsToSelector:))]
        fn responds_to(&self, selector: Sel) -> Bool {
            self.ivars().respondsToSelector(selector).into()
        }
    }
);

/// A device whose pipelines are `device`'s, compiled with safe maths. None for another API's.
pub fn with_safe_math(device: &dyn DynDevice, features: Features, limits: &Limits) -> Option<Box<dyn DynDevice>> {
    let raw = device.as_any().downcast_ref::<metal::Device>()?.raw_device().clone();
    // SAFETY: the stand-in answers every message of an `MTLDevice`, whose features and limits these are.
    unsafe {
        let stand_in: Retained<SafeMathDevice> = msg_send![super(SafeMathDevice::alloc().set_ivars(raw)), init];
        Some(Box::new(metal::Device::device_from_raw(Retained::cast_unchecked(stand_in), features, limits)))
    }
}
