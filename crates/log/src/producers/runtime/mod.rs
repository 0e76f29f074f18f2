//! What loaders, GPU runtimes and the operating system say.

pub mod crash;
pub mod gpu;
pub mod loader;
pub mod network;
pub mod statement;
pub mod system;
