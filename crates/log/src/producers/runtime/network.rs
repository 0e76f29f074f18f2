//! Downloads that a build makes: git, curl, CMake, pip and others.

use crate::pattern::Match;
use crate::producers::configure::failed_check::meson_dependency;
use crate::{DownloadProblem, Event};

const REASON_LINES: usize = 12;

rows!(pub static WORDINGS: Event = |m| {
    "certificate verify failed" | "certificate_verify_failed" | "unable to get local issuer"
        | "certificate verification failed" | "error{..}self-signed certificate" | "error{..}self signed certificate"
        => failed(m, DownloadProblem::Certificate),
    "could not resolve host" | "couldn't resolve host" | "getaddrinfo enotfound" | "error{..}etimedout"
        | "error{..}econnreset" | "connection failed for url" | "temporary failure resolving"
        | "error{..}connection reset by peer" | "error{..}: no such host" | "error: spurious network"
        | "failure in name resolution" | "name or service not known"
        | "unable to resolve host" | "failed to connect to" | "could not connect to server" | "connection timed out"
        | "network is unreachable{..}error" | "urlopen error" | "unknownhostexception"
        | "failed to establish a new connection" | "read timed out" | "error: rpc failed" | "unable to look up"
        | "curl: (6)" | "curl: (7)" | "curl: (28)" | "curl: (35)" | "curl: (56)" | "ssl connect error"
        | "fatal: early eof" | "max retries exceeded with url"
        => (!m.line.has_any(&[" socket ", " bus", "display"])).then(|| failed(m, DownloadProblem::Unreachable)),
    "hash mismatch" | "checksum mismatch" | "sha256 checksum failed" | "does not match expected value"
        | "did not pass the validity check" | "file does not have the expected hash" | "checksumerror"
        => failed(m, DownloadProblem::Checksum),
    "404 not found" | "returned error: 4" | "http error 4" | "error 404" | "repository not found"
        | "does not appear to be a git repository" | "fatal: repository {} not found" | "couldn't find remote ref"
        | "fatal: reference is not a tree" | "failed to checkout tag" | "upload-pack: not our ref"
        | "could not read username for" | "fatal: remote branch {} not found" | "did not contain{..}direct fetching"
        => failed(m, DownloadProblem::Gone),
    // Bazel's local repositories only look at the machine.
    "error occurred during the fetch of" => (!m.line.has("'local_")).then(|| failed(m, DownloadProblem::Unknown)),
    "failed to clone" | "failed to download from" | "error: failed to get {} as a dependency"
        | "gzip: stdin: not in gzip format" | "returned error: 5" | "http error 5" | "error: failed to update submodule"
        | "failure while downloading" | "unable to fetch" | "error: downloading {} failed" | "each download failed"
        | "error downloading" | "download failed" | "failed to download {..}http" | "failed to download file"
        | "fatal: unable to access" | "could not download" | "couldn't download" | "failed to fetch {..}http"
        | "fatal: clone of" | "fetcherror" | "unable to download" | "cannot download" | "could not fetch url"
        | "curl: (" | "response code said error" | "error: failed to download {}"
        | "could not read from remote repository" | "wrap-based subproject downloading is disabled{..}error"
        | "error: automatic wrap-based subproject downloading"
        => (!follows_from_another(m)).then(|| failed(m, DownloadProblem::Unknown)),
});

/// uv says so of any failed build, Cargo of a crate that it cannot read, and Meson when the system's copy is absent.
fn follows_from_another(found: &Match) -> bool {
    let reasons = found.window.ahead(REASON_LINES).skip_while(|line| !line.starts("caused by:"));
    let is_about_manifest = reasons.take(REASON_LINES).any(|line| line.has_any(&["manifest", "is required"]));
    found.line.has_any(&["download distributions", "download and build"])
        || is_about_manifest
        || found.line.has("wrap-based") && meson_dependency(found.window).is_some()
}

fn failed(found: &Match, reason: DownloadProblem) -> Event {
    let address = |line: &crate::line::Line| line.words().find(|word| word.contains("://")).map(str::to_owned);
    let nearby = || found.window.behind(3).chain(found.window.ahead(3)).find_map(|line| address(&line));
    let host = || found.line.after("resolve host:").map(|rest| crate::pattern::first_name(rest).to_owned());
    let is_gone = || found.window.raw_ahead().take(2).any(|raw| raw.has("code 404"));
    let reason = if reason == DownloadProblem::Unknown && is_gone() { DownloadProblem::Gone } else { reason };
    Event::DownloadFailed {
        source: address(found.line)
            .or_else(host)
            .or_else(|| {
                crate::line::first_quoted(&found.line.text).filter(|name| !name.contains('(')).map(str::to_owned)
            })
            .or_else(nearby),
        reason,
    }
}
