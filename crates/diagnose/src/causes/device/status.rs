//! The status that a GPU runtime or library returned, in whichever program's words.

use buildwhy_model::words::shorten;
use buildwhy_model::{CauseId, Clue, Finding, Fix, Vendor};

use crate::causes::load::origin::python_packages;
use crate::rank::with_quote;

/// A name comes before those that it begins with.
const AMDS: &str = "hipBLASLt hipBLAS hipFFT hipRAND hipSOLVER hipSPARSELt hipSPARSE rocBLAS rocFFT rocRAND rocSOLVER \
    rocSPARSE MIOpen AMDSMI RSMI ROCprofiler HSA HIP ROCm";
const NVIDIAS: &str = "cuBLAS cuDNN cuFFT cuRAND cuSOLVER cuSPARSE cuTENSOR CUDA";
const LONGEST_CODE: usize = 80;
/// Statuses that say more than that a call failed, by their letters.
const OWN_ADVICE: [(&str, &str); 4] = [
    (
        "sublibraryloading",
        "cuDNN opens its parts by name: put the folder of one whole cuDNN first in LD_LIBRARY_PATH (on Windows, \
         PATH). From pip, that is site-packages/nvidia/cudnn/lib.",
    ),
    (
        "allocationfailed",
        "Leave more of the GPU's memory free: use a smaller model, batch or context, and stop other programs that \
         hold some.",
    ),
    (
        "peeraccess",
        "These GPUs cannot reach each other's memory: turn the program's peer copies off (for NCCL, \
         NCCL_P2P_DISABLE=1), or use one GPU.",
    ),
    (
        "unknownerror",
        "Restart the machine, see that `nvidia-smi` or `rocminfo` lists the GPU, and update its driver. If it comes \
         back in the middle of a run, use less GPU memory, and look in the system's log for a reset of the GPU.",
    ),
];

pub(super) struct Status {
    library: &'static str,
    vendor: Vendor,
    /// As `HIPFFT_EXEC_FAILED`, or the runtime's text for it.
    code: String,
}

type Library = (&'static str, Vendor);

fn libraries() -> impl Iterator<Item = Library> {
    let of = |names: &'static str, vendor| names.split(' ').map(move |name| (name, vendor));
    of(AMDS, Vendor::Amd).chain(of(NVIDIAS, Vendor::Nvidia))
}

impl Status {
    pub fn of(clue: Clue) -> Option<Self> {
        let quote = &clue.entry.quote;
        let lower = quote.to_ascii_lowercase();
        let named: Vec<Library> = libraries().filter(|(name, _)| lower.contains(&name.to_ascii_lowercase())).collect();
        let mut words = quote.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        (words.clone().find_map(|word| Self::of_constant(word, &named)))
            .or_else(|| Self::of_sentence(quote, &lower, &named))
            .or_else(|| Self::of_number(&lower, &named))
            .or_else(|| words.find_map(|word| Self::of_call(word, quote, &named)))
    }

    /// As in "HIP error 1" and "CUDA error (719)".
    fn of_number(lower: &str, named: &[Library]) -> Option<Self> {
        named.iter().find_map(|&(library, vendor)| {
            let (before, after) = lower.split_once(&format!("{} error ", library.to_ascii_lowercase()))?;
            let number = after.trim_start_matches('(').split(|c: char| !c.is_ascii_digit()).next()?;
            let is_status = !number.is_empty() && !before.ends_with(char::is_alphanumeric);
            is_status.then(|| Self { library, vendor, code: format!("error {number}") })
        })
    }

    /// As in "hipMalloc failed".
    fn of_call(word: &str, quote: &str, named: &[Library]) -> Option<Self> {
        let is_its = |name: &str| {
            word.strip_prefix(&name.to_ascii_lowercase()).is_some_and(|rest| rest.starts_with(char::is_uppercase))
        };
        let &(library, vendor) = named.iter().find(|(name, _)| is_its(name))?;
        let has_failed = quote.split_once(word)?.1.trim_start_matches(['(', ')', ' ']).starts_with("failed");
        (has_failed && !word.ends_with("Success")).then(|| Self { library, vendor, code: word.into() })
    }

    fn of_constant(word: &str, named: &[Library]) -> Option<Self> {
        let begins = |name: &str| word.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let &(library, vendor) = named.iter().find(|(name, _)| begins(name))?;
        let rest = &*word[library.len()..].to_ascii_lowercase();
        let kind = ["status", "error"].iter().find_map(|start| rest.trim_start_matches('_').strip_prefix(start));
        // The FFT libraries' constants have no such infix.
        let kind = kind.or_else(|| word[library.len()..].starts_with('_').then_some(rest).filter(|_| is_fft(word)))?;
        (kind.len() > "_t".len() && !kind.ends_with("success")).then(|| Self { library, vendor, code: word.into() })
    }

    fn of_sentence(quote: &str, lower: &str, named: &[Library]) -> Option<Self> {
        named.iter().find_map(|&(library, vendor)| {
            let name = library.to_ascii_lowercase();
            let ends = [" error: ", " runtime error: ", " driver error: ", " failure '", " failure: "];
            let starts: Vec<_> =
                ends.iter().map(|end| name.clone() + end).chain([format!("error [{name}]: ")]).collect();
            let is_word = |at: &usize| !lower[..*at].ends_with(char::is_alphanumeric);
            let at = starts.iter().find_map(|start| {
                Some(lower.contains(start).then(|| lower.find(start))?.filter(is_word)? + start.len())
            })?;
            // Some put their source line or the status's number first.
            let sentence = quote[at..].split(" {").next()?.split(" /").next()?;
            let text = sentence.rsplit(": ").next()?.trim_start_matches('\'').split(['\'', '.']).next()?.trim();
            (!text.is_empty()).then(|| Self { library, vendor, code: shorten(text, LONGEST_CODE) })
        })
    }

    /// Adds the status to a finding that has read more from it.
    pub fn name_in(finding: Finding, clue: Clue) -> Finding {
        match Self::of(clue) {
            Some(status) => with_quote(finding, &clue.entry.quote).culprit(status.code),
            None => finding,
        }
    }

    pub fn finding(&self, clue: Clue) -> Finding {
        let Self { library, code, .. } = self;
        let letters = code.to_ascii_lowercase().replace(['_', ' '], "");
        let (what, own) = match () {
            () if letters.contains("notsupported") || letters.contains("notimplemented") => (
                "does not support a call on this GPU, driver or system",
                "If the program has an option for that feature or data type, turn it off.",
            ),
            () if letters.contains("invalid") || letters.contains("badparam") => (
                "refused a call",
                "In your own code, check that call's sizes and pointers, and that they belong to the current GPU.",
            ),
            () => ("failed in a call", "If it fails only with large inputs, make those smaller."),
        };
        let (update, trace) = match self.vendor {
            Vendor::Amd => (
                "Move to the program's latest release on a newer ROCm that supports this GPU, with all of ROCm's \
                 libraries from that release. If the CPU has graphics too, choose the card with HIP_VISIBLE_DEVICES.",
                "Run it with AMD_SERIALIZE_KERNEL=3 and AMD_LOG_LEVEL=3, which names the first call that fails.",
            ),
            Vendor::Nvidia => (
                "Move to the program's latest release for a CUDA that knows this GPU, with a current driver and no \
                 other toolkit in LD_LIBRARY_PATH.",
                "Run it with CUDA_LAUNCH_BLOCKING=1, so that the first call that fails reports it.",
            ),
        };
        let known = OWN_ADVICE.iter().find(|(sign, _)| letters.contains(sign)).map(|(_, advice)| Fix::new(*advice));
        let settle = "A status does not tell why: see whether a small, known-good program runs on this GPU.";
        Finding::possible(CauseId::GpuRuntimeFault, format!("{library} {what}: {code}."), settle)
            .culprits([library, &**code].into_iter().chain(python_packages(&clue.entry.related).into_iter().take(2)))
            .source("The status codes in ROCm's and CUDA's headers")
            .fixes(known)
            .fix(Fix::new(format!("{update} {own}")))
            .fix(Fix::new(trace))
    }
}

fn is_fft(word: &str) -> bool {
    word.starts_with("CUFFT_") || word.starts_with("HIPFFT_")
}
