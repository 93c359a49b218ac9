//! Choosing the instruction set at run time.

use std::sync::LazyLock;

use fearless_simd::Level;

/// Proof that this CPU has an instruction set that kernels are compiled for.
#[derive(Clone, Copy, Debug)]
pub enum InstructionSet {
    /// AVX-512, as on Ice Lake, Zen 4 and later.
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    /// AVX2 with fused multiply-add.
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    /// What every CPU of the target has: SSE2 on x86-64, NEON on AArch64.
    Baseline(Baseline),
}

#[cfg(target_arch = "x86_64")]
type Baseline = fearless_simd::Sse2;
#[cfg(target_arch = "aarch64")]
type Baseline = fearless_simd::Neon;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("lanes supports x86-64 and AArch64");

impl InstructionSet {
    /// Its usual name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            Self::Baseline(_) if cfg!(target_arch = "x86_64") => "sse2",
            Self::Baseline(_) => "neon",
        }
    }

    /// Those that this CPU has, best first.
    fn available() -> Vec<Self> {
        let level = Level::new();
        #[cfg(target_arch = "x86_64")]
        let sets = [
            level.as_avx512().map(Self::Avx512),
            level.as_avx2().map(Self::Avx2),
            level.as_sse2().map(Self::Baseline),
        ];
        #[cfg(target_arch = "aarch64")]
        let sets = [level.as_neon().map(Self::Baseline)];
        sets.into_iter().flatten().collect()
    }
}

/// The instruction set that [`dispatch!`](crate::dispatch!) uses: the CPU's best, unless the
/// environment variable `ELBOWROOM_SIMD` names another that it has.
#[inline]
pub fn instruction_set() -> InstructionSet {
    static CHOSEN: LazyLock<InstructionSet> = LazyLock::new(|| {
        let available = InstructionSet::available();
        let wanted = std::env::var("ELBOWROOM_SIMD").unwrap_or_default();
        *available.iter().find(|set| set.name() == wanted).unwrap_or(&available[0])
    });
    *CHOSEN
}

/// Evaluates an expression compiled for the CPU's [`instruction_set`], with its token bound to a name.
///
/// Plain loops inside it are vectorised for that instruction set too.
#[macro_export]
macro_rules! dispatch {
    ($simd:pat => $body:expr) => {
        match $crate::instruction_set() {
            #[cfg(target_arch = "x86_64")]
            $crate::InstructionSet::Avx512(token) => $crate::dispatch!(@with token, $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::InstructionSet::Avx2(token) => $crate::dispatch!(@with token, $simd => $body),
            $crate::InstructionSet::Baseline(token) => $crate::dispatch!(@with token, $simd => $body),
        }
    };
    (@with $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        $crate::Simd::vectorize($token, #[inline(always)] || $body)
    }};
}
