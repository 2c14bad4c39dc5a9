//! Telling the user of long work while it happens.

/// Prints `message` on cargo's own stderr, and returns whether it could. What a build script prints is shown
/// only once it has ended, and cargo repeats that, and a macro's output, on every later build.
#[cfg(target_os = "linux")]
pub(crate) fn through_cargo(message: &str) -> bool {
    use std::fs;
    use std::io::{IsTerminal, Write};
    use std::os::unix::fs::FileTypeExt;

    let parent = format!("/proc/{}", std::os::unix::process::parent_id());
    let path = format!("{parent}/fd/2");
    // In a file, cargo would write over the line.
    let is_stream = fs::metadata(&path)
        .is_ok_and(|it| it.file_type().is_fifo() || it.file_type().is_char_device());
    is_stream
        && fs::read(format!("{parent}/comm")).is_ok_and(|name| name == b"cargo\n")
        // Opened to read as well, since a pipe with no reader would block.
        && fs::File::options().read(true).write(true).open(path).is_ok_and(|mut stderr| {
            let over_progress_bar = if stderr.is_terminal() { "\r\x1b[K" } else { "" };
            stderr.write_all(format!("{over_progress_bar}{message}\n").as_bytes()).is_ok()
        })
}

/// Other systems have no way to cargo's stderr.
#[cfg(not(target_os = "linux"))]
pub(crate) fn through_cargo(_: &str) -> bool {
    false
}
