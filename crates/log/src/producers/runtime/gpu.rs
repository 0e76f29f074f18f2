//! HIP, HSA, CUDA and OpenCL at run time, with their libraries and query tools.

use crate::line::Line;
use crate::pattern::Match;
use crate::{DriverSign, Event, NoGpuSign, Vendor};

const OTHER_GPUS: usize = 8;

rows!(pub static WORDINGS: Event = |m| {
    "/dev/kfd{..}permission denied" | "/dev/kfd{..}operation not permitted" | "permission denied{..}/dev/kfd"
        | "is not member of '{}' group, the default drm" => denied("/dev/kfd"),
    "/dev/dri/{..}permission denied" => denied("/dev/dri"),
    "/dev/nvidia{..}permission denied" | "nvml: insufficient permissions" => denied("/dev/nvidia0"),
    "is member of render group" | "is member of video group" => Event::InGpuGroup,

    "rock module is not loaded" | "amdgpu driver is not loaded" | "driver not initialized (amdgpu not found"
        | "error{..}amdsmi_status_driver_not_loaded"
        | "amdgpu driver not loaded" | "fatal: module amdgpu not found"
        => none(Some(Vendor::Amd), NoGpuSign::DriverNotLoaded),
    "failed because it couldn't communicate with the nvidia driver" | "found no nvidia driver"
        | "nvml: driver not loaded" | "nvidia driver was not detected" | "kernel driver does not appear to be running"
        => none(Some(Vendor::Nvidia), NoGpuSign::DriverNotLoaded),
    "/dev/kfd{..}no such file" => none(Some(Vendor::Amd), NoGpuSign::DeviceFileAbsent("/dev/kfd".into())),
    "unable to open /dev/kfd" => none(Some(Vendor::Amd), NoGpuSign::DeviceFileUnusable("/dev/kfd".into())),
    "{} not supported in kfd" => none(Some(Vendor::Amd), NoGpuSign::Unsupported(m.optional(0))),
    "rocr: unsupported gpu" | "agent creation failed" | "kfd{..}pci rejects atomics" | "amdgpu too old"
        => none(Some(Vendor::Amd), NoGpuSign::Unsupported(gfx(m.line))),
    // Ollama says this or the opposite of each GPU.
    "amdgpu is not supported" => {
        let mut nearby = m.window.raw_behind().take(OTHER_GPUS).chain(m.window.raw_ahead().take(OTHER_GPUS));
        (!nearby.any(|raw| raw.has("amdgpu is supported") || raw.has("library=cuda")))
            .then(|| none(Some(Vendor::Amd), NoGpuSign::Unsupported(gfx(m.line))))
    },

    "driver version is insufficient" | "errorinsufficientdriver" | "driver on your system is too old"
        | "unsatisfied condition: cuda>={}, please update" | "requires a newer nvidia driver"
        | "error{..}driver is a stub library" | "error_stub_library" | "cudagetdevicecount returned 35"
        | "cuda initialization failure with error: 35" | "cuda initialization failure with error 35"
        | "driver does not support the required" | "not supported in the installed cuda driver"
        | "requires cuda driver"
        | "error_insufficient_driver" | "minimum required nvidia driver" => driver(m.line, DriverSign::TooOld),
    "driver/library version mismatch" | "unsupported display driver / cuda driver combination"
        | "error_system_driver_mismatch" | "api mismatch: the client"
        | "forward compatibility was attempted on non supported hw" | "does not match dso version"
        | "kernel driver is too old" | "error_compat_not_supported" => driver(m.line, DriverSign::KernelAndLibrary),
    "compiled with an unsupported toolchain" | "unsupported_ptx_version" | "errorunsupportedptxversion"
        | "ptx jit compilation failed" | "cuda_error_invalid_ptx" => driver(m.line, DriverSign::PtxTooNew),

    "tensile host: no devices found" | "amdgpu_device_initialize failed" | "amdgpu_device_initialize: {..}failed"
        => none(Some(Vendor::Amd), NoGpuSign::NoneCounted),
    "nvidia-container-cli: initialization error" | "nvidia-container-cli: detection error"
        | "nvidia-container-cli: device error" | "failed to initialize nvml" | "cudagetdevicecount returned 100"
        | "cudagetdevicecount returned 999" | "failed call to cuinit" | "unexpected error from cudagetdevicecount"
        | "cuda error: initialization error" => none(Some(Vendor::Nvidia), NoGpuSign::NoneCounted),
    "cuda runtime error (30)" | "cuda runtime error (999)" | "cuda unknown error" | "cuda_error_unknown"
        | "cuda driver initialization failed" | "error 802: system not yet"
        => none(Some(Vendor::Nvidia), NoGpuSign::NoneCounted),
    "rocblas error: cannot read {}" | "rocblas error: could not initialize tensile"
        | "error: cannot read {..}tensilelibrary" | "error: could not load {..}tensilelibrary"
        => Event::GpuCodeMissing {
            target: gfx(m.line),
            library: Some(format!("{}'s TensileLibrary", if m.line.has("blaslt") { "hipBLASLt" } else { "rocBLAS" })),
            available: tensile_targets(m),
        },
    "no compatible code objects found" | "hiperrornobinaryforgpu" | "unable to find code object"
        | "invalid device function" | "errorinvaliddevicefunction" | "no kernel image is available"
        | "errornokernelimagefordevice" | "error_no_binary_for_gpu" | "hsa_status_error_invalid_isa"
        | "no device code available" | "device kernel image is invalid" | "no device code compatible with"
        | "hiperrorinvalidimage" | "no binary for gpu" | "named symbol not found"
        | "shared object initialization failed" | "hiperrorsharedobjectinitfailed" | "status_arch_mismatch"
        | "hipblaslt on a unsupported architecture" | "not compiled with any cuda arch" | "hiperror_t(303)"
        | "hiperror_t(209)" | "hiperror_t(98)"
        | "error: invalid kernel file" | "failure 'invalid kernel file"
        | "cannot find symbol with name" | "invalid device symbol"
        | "hiperrorinvalidkernelfile" | "addfatbinary{..}failed" | "missing code object"
        | "incompatible: processor mismatch" | "no images found compatible with"
        | "hsa_status_error_invalid_code_object" | "hsa_status_error_incompatible_arguments" | "error_invalid_image"
        | "kpack_load_code_object failed"
        => Event::GpuCodeMissing { target: gfx(m.line), library: None, available: Vec::new() },
    // The targets that it does support come later in the line.
    "ignoring visible gpu device {..}" => Event::GpuCodeMissing {
        target: m.line.after("amdgpu version : ").and_then(|rest| rest.split('.').next()).map(str::to_owned),
        library: Some("TensorFlow".into()),
        available: Vec::new(),
    },
    "no longer supports this gpu" => Event::GpuCodeMissing {
        target: m.window.behind(1).find_map(|line| capability(&line)),
        library: Some("PyTorch".into()),
        available: Vec::new(),
    },
    "cuda capability {} is not compatible with the current pytorch" => Event::GpuCodeMissing {
        target: m.optional(0),
        library: Some("PyTorch".into()),
        available: m.window.ahead(2).flat_map(|line| sm_targets(&line)).collect(),
    },

    "{} package was not compiled with cuda" | "{} version not compiled with gpu"
        => Event::WrongBackend { package: m.optional(0), wanted: None },
    "{} was compiled without gpu support" | "{} was not compiled with cuda" | "{} is not compiled with gpu"
        | "{} not compiled with cuda" | "{} was built without cuda"
        => Event::WrongBackend { package: m.optional(0), wanted: None },
    "backend {} is not in the list of known backends" | "unknown backend: {} requested"
        => Event::WrongBackend { package: Some(format!("JAX (backend {})", m.get(0))), wanted: None },
    "error: unknown runtime environment" | "error: could not run {} with arguments from the 'cuda' backend"
        | "error{..}no cuda support" | "error{..}not built with cuda" | "error{..}not built with gpu"
        | "error{..}built without gpu" | "tree learner was not enabled in this build" | "not compiled with gpu"
        | "compiled without cuda" | "not compiled with rocm" | "not linked with support for cuda"
        | "a cuda-enabled jaxlib is not installed" | "cudaexecutionprovider' is not in available"
        => Event::WrongBackend { package: None, wanted: None },

    "memory access fault by gpu" | "hsa_status_error_memory_aperture" | "hsa_status_error_memory_fault"
        | "illegal memory access" | "errorillegaladdress" | "error_illegal_address" | "error: misaligned address"
        | "cuda error (700)" | "cuda error 700" | "hip error 700" | "amdgpu{..}page fault"
        => Event::GpuFault { kind: "a memory access fault".into() },
    "error: cuda out of memory" | "error: hip out of memory" | "cuda error: out of memory" | "hip error: out of memory"
        | "rocm error: out of memory" | "hiperroroutofmemory" | "cuda_error_out_of_memory"
        | "error: allocation on device" | "error: mps backend out of memory"
        | "error: resource_exhausted: out of memory"
        | "cudamalloc failed: out of memory" | "hipmalloc failed: out of memory"
        | "error{..}unable to allocate rocm{..}buffer" | "error{..}unable to allocate cuda{..}buffer"
        | "erroroutofdevicememory"
        | "error{..}unable to allocate vulkan{..}buffer" => Event::GpuOutOfMemory,
    "gpu hang" | "error{..} ring {} timeout" | "amdgpu{..} ring {} timeout" | "the launch timed out"
        => Event::GpuFault { kind: "a hang".into() },
    "unspecified launch failure" | "errorlaunchfailure" | "error: device-side assert" | "hsa_status_error_exception"
        | "hsa_status_error_illegal_instruction" | "an illegal instruction was encountered"
        => Event::GpuFault { kind: "an exception".into() },


    "cl_platform_not_found" | "what():  clgetplatformids" | "what(): clgetplatformids" | "clgetplatformids failed"
        | "no opencl runtime" | "clgetplatformids{..}-1001" | "opencl{..}-1001" | "platform{..}-1001"
        | "no opencl platform" | "platform_not_found_khr" | "no opencl compatible platform" => Event::NoOpenClPlatform,
    "^number of platforms{..}" => is_zero(m).then_some(Event::NoOpenClPlatform),
    "^number of devices{..}"
        => (is_zero(m) && !has_other_devices(m)).then(|| none(None, NoGpuSign::EmptyOpenClPlatform)),
    "cl_device_not_found" | "error: clgetdeviceids" | "clgetdeviceids failed" | "clgetdeviceids{..}error"
        | "no opencl device" | "opencl{..}no devices found" => none(None, NoGpuSign::EmptyOpenClPlatform),
    "no rocm-capable device" | "hiperrornodevice" | "no hip gpus are available" | "hiperrorinvaliddevice"
        | "hip{..}: no device" | "no amd gpu" | "hip_error_nodevice" | "hsa_init{..}failed"
        | "hsa_status_error_not_initialized" => none(Some(Vendor::Amd), NoGpuSign::NoneCounted),
    "hsa api call failure{..}returned 4104" | "hsa api call failure{..}returned 4107" | "hsa_init failed"
        | "hsa api call failure{..}returned hsa_status_error:"
        | "hipgetdevicecount{..}failed" | "failed to initialize rocm" | "error: no hip devices"
        => none(Some(Vendor::Amd), NoGpuSign::NoneCounted),
    "hsa_status_error_out_of_resources" => m.window.behind(2).any(|line| line.has("rocminfo"))
            .then(|| none(Some(Vendor::Amd), NoGpuSign::NoneCounted)),
    // Later than at the start, the GPU was there.
    "cuda error: unknown error" => m.window.behind(3).any(|line| line.has("_init"))
        .then(|| none(Some(Vendor::Nvidia), NoGpuSign::NoneCounted)),
    "no cuda-capable device" | "cudaerrornodevice" | "cuda_error_no_device" | "no cuda gpus are available"
        | "no devices were found" | "could not select device driver" | "cuda unknown error"
        | "unknown or invalid runtime name: nvidia" | "fatal: module nvidia not found"
        | "could not find any cuda device" | "no nvidia gpu" | "no cuda device" | "cuda driver initialization failed"
        | "error: cuda is not available" | "error: cuda not available" | "error{..}torch.cuda.is_available() is false"
        | "error{..}device{..}busy or unavailable" | "error at driver init"
        | "cuda_error_not_initialized" => none(Some(Vendor::Nvidia), NoGpuSign::NoneCounted),
    "no compatible gpus were discovered" | "no usable gpu" | "no gpu found" | "no gpu detected" | "no gpus found"
        | "torch is not able to use gpu" | "no gpu device" | "error: 0 active drivers" | "failed to infer device type"
        | "no device of requested type" | "vkenumeratephysicaldevices failed"
        | "failed to detect any valid gpus" | "error{..}no visible gpu" | "error{..}no supported devices"
        | "error: no devices found" | "no gpus available" | "no gpu available" => none(None, NoGpuSign::NoneCounted),
    // Programs print these bare, without the shape of an error. They come last: the line may say more.
    "hiprtc_error_compilation" | "nvrtc_error_compilation" | "cl_build_program_failure" | "error( hiperror{..}"
        | "cl_compile_program_failure" | "hiprtclinkcomplete() failed" | "could not build program: -11"
        | "^amrex::abort::{..}" | "memory critical error by agent" | "[hip error](" | "hip failure: '"
        | "cuda failure: '"
        | "aborting with error : hsa_status_error{..}" => Event::Other { message: m.line.shown.clone() },
});

fn denied(device: &str) -> Event {
    Event::GpuAccessDenied { device: device.to_owned() }
}

fn none(vendor: Option<Vendor>, sign: NoGpuSign) -> Event {
    Event::NoGpu { vendor, sign }
}

fn driver(line: &Line, sign: DriverSign) -> Event {
    Event::DriverMismatch { vendor: vendor_in(line).unwrap_or(Vendor::Nvidia), sign }
}

pub fn vendor_in(line: &Line) -> Option<Vendor> {
    let nvidia = || line.has_any(&["cuda", "nvidia", "nvml"]).then_some(Vendor::Nvidia);
    let is_amds = |word: &str| {
        let word = word.trim_start_matches("lib");
        word.starts_with("hip") || word.starts_with("amd") && word != "amd64"
    };
    let mut words = line.lower.split(|c: char| !c.is_ascii_alphanumeric());
    (line.has_any(&["rocm", "hsa_"]) || words.any(is_amds)).then_some(Vendor::Amd).or_else(nvidia)
}

/// The last `gfx` target in the line.
pub fn gfx(line: &Line) -> Option<String> {
    let is_target =
        |word: &&str| word.strip_prefix("gfx").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    line.text.split(|c: char| !c.is_ascii_alphanumeric()).rfind(is_target).map(str::to_owned)
}

/// `sm_61` for "cuda capability 6.1."
fn capability(line: &Line) -> Option<String> {
    Some(format!("sm_{}", line.after("cuda capability ")?.replace('.', "")))
}

fn sm_targets(line: &Line) -> Vec<String> {
    line.words().filter(|word| word.starts_with("sm_")).map(str::to_owned).collect()
}

fn tensile_targets(found: &Match) -> Vec<String> {
    found
        .window
        .raw_ahead()
        .take(30)
        .filter(|raw| raw.has("TensileLibrary_") && !raw.has("rror"))
        .filter_map(|raw| gfx(&raw.line()))
        .collect()
}

fn is_zero(found: &Match) -> bool {
    found.line.words().next_back() == Some("0")
}

/// clinfo lists every platform; an empty one beside a working one is no failure.
fn has_other_devices(found: &Match) -> bool {
    let nearby = found.window.raw_behind().take(200).chain(found.window.raw_ahead().take(200));
    nearby.filter(|raw| raw.has("Number of devices")).any(|raw| raw.line().words().next_back() != Some("0"))
}
