//! Images and samplers, as kernels declare them.

use super::ScalarKind;

/// What a kernel expects of an image or a texel buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageType {
    /// 1, 2 or 3. A texel buffer has 1.
    pub dimensions: u8,
    /// Whether it has layers.
    pub arrayed: bool,
    /// What its texels are read as.
    pub texel: ScalarKind,
    /// Its format, if the code names one.
    pub format: Option<ImageFormat>,
}

/// How a texel is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageFormat {
    /// 1, 2 or 4, in the order red, green, blue, alpha.
    pub channels: u8,
    /// How each is stored.
    pub channel: Channel,
}

/// How one channel is stored. The normalised forms are read as reals from 0 or -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Channel {
    Unorm8,
    Snorm8,
    Uint8,
    Sint8,
    Unorm16,
    Snorm16,
    Uint16,
    Sint16,
    Float16,
    Uint32,
    Sint32,
    Float32,
}

/// Each channel's suffix in a format's name, its size, and what it is read as.
const CHANNELS: [(Channel, &str, usize, ScalarKind); 12] = [
    (Channel::Unorm8, "8", 1, ScalarKind::Float),
    (Channel::Snorm8, "8_snorm", 1, ScalarKind::Float),
    (Channel::Uint8, "8ui", 1, ScalarKind::Unsigned),
    (Channel::Sint8, "8i", 1, ScalarKind::Signed),
    (Channel::Unorm16, "16", 2, ScalarKind::Float),
    (Channel::Snorm16, "16_snorm", 2, ScalarKind::Float),
    (Channel::Uint16, "16ui", 2, ScalarKind::Unsigned),
    (Channel::Sint16, "16i", 2, ScalarKind::Signed),
    (Channel::Float16, "16f", 2, ScalarKind::Float),
    (Channel::Uint32, "32ui", 4, ScalarKind::Unsigned),
    (Channel::Sint32, "32i", 4, ScalarKind::Signed),
    (Channel::Float32, "32f", 4, ScalarKind::Float),
];

impl ImageFormat {
    /// Every format.
    pub fn all() -> impl Iterator<Item = Self> {
        CHANNELS.into_iter().flat_map(|(channel, ..)| [1, 2, 4].map(|channels| Self { channels, channel }))
    }

    /// The format that GLSL calls this, such as `rgba32f` or `r8ui`.
    pub fn from_name(name: &str) -> crate::Result<Self> {
        let format = Self::all().find(|format| format.to_string().eq_ignore_ascii_case(name));
        format.ok_or_else(|| {
            error!(
                InvalidArgument,
                "`{name}` is not an image format: r, rg or rgba, then one of {}",
                crate::base::text::list(CHANNELS.map(|row| row.1))
            )
        })
    }

    /// Bytes in a texel.
    pub fn size(self) -> usize {
        usize::from(self.channels) * CHANNELS[self.channel as usize].2
    }

    /// What its texels are read as.
    pub fn texel(self) -> ScalarKind {
        CHANNELS[self.channel as usize].3
    }
}

impl std::fmt::Display for ImageFormat {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", &"rgba"[..usize::from(self.channels).min(4)], CHANNELS[self.channel as usize].1)
    }
}

/// How an image is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SamplerState {
    /// Whether coordinates run from 0 to 1, rather than counting texels.
    pub normalized: bool,
    /// What lies past the edges.
    pub addressing: Addressing,
    /// Whether it blends neighbouring texels, rather than taking the nearest.
    pub linear: bool,
}

/// What a sampler gives past an image's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// The kernel promises not to go there.
    Unspecified,
    /// The nearest edge's texel.
    ClampToEdge,
    /// Zero.
    ClampToBorder,
    /// The image again.
    Repeat,
    /// The image again, mirrored each time.
    MirroredRepeat,
}
