//! The trace's file, in Chrome's JSON format.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use hrx_contract::json;

use crate::lock;

const START: &str = "{\"traceEvents\":[\n";
const END: &str = "\n]}\n";

/// What one piece of work was.
pub(super) struct Label {
    pub(super) category: &'static str,
    pub(super) name: String,
    /// Names and JSON values.
    pub(super) details: Vec<(&'static str, String)>,
}

/// One row of the trace. A viewer takes a device for a process, and a stream for a thread.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) device: usize,
    pub(super) stream: usize,
}

/// A GPU is never closed, so the file is complete after each event: the next one overwrites its last line.
pub(super) struct TraceFile {
    path: PathBuf,
    created: Instant,
    /// `None` once a write has failed.
    file: Mutex<Option<File>>,
}

impl TraceFile {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let mut file = File::create(path)?;
        // With this in place, every other event starts with a comma.
        let first = r#"{"ph":"M","name":"process_name","pid":0,"args":{"name":"hrx"}}"#;
        file.write_all(format!("{START}{first}{END}").as_bytes())?;
        // A pipe would fail only later.
        file.stream_position()?;
        Ok(Self {
            path: path.into(),
            created: Instant::now(),
            file: Mutex::new(Some(file)),
        })
    }

    /// The trace's clock, in microseconds.
    pub(super) fn now(&self) -> f64 {
        self.created.elapsed().as_secs_f64() * 1e6
    }

    pub(super) fn name_device(&self, device: usize, name: &str) {
        self.name("process_name", Row { device, stream: 0 }, name);
    }

    pub(super) fn name_stream(&self, row: Row, name: &str) {
        self.name("thread_name", row, name);
    }

    fn name(&self, kind: &str, row: Row, name: &str) {
        let members = [
            ("ph", json::string("M")),
            ("name", json::string(kind)),
            ("args", json::object([("name", json::string(name))])),
        ];
        self.append(row, &members);
    }

    /// `start` and `end` are times of [`Self::now`].
    pub(super) fn span(&self, row: Row, label: Label, start: f64, end: f64) {
        // Each end is rounded, so that spans that touch do not come to overlap.
        let [start, end] = [start, end].map(|time| (time * 1e3).round() / 1e3);
        let members = [
            ("ph", json::string("X")),
            ("cat", json::string(label.category)),
            ("name", json::string(&label.name)),
            ("ts", format!("{start:.3}")),
            ("dur", format!("{:.3}", end - start)),
            ("args", json::object(label.details)),
        ];
        self.append(row, &members);
    }

    fn append(&self, row: Row, members: &[(&str, String)]) {
        // Viewers reserve the number 0.
        let place = [
            ("pid", (row.device + 1).to_string()),
            ("tid", (row.stream + 1).to_string()),
        ];
        let event = json::object(members.iter().cloned().chain(place));
        let mut open = lock(&self.file);
        let Some(file) = open.as_mut() else { return };
        let written = file
            .seek(SeekFrom::Current(-(END.len() as i64)))
            .and_then(|_| file.write_all(format!(",\n{event}{END}").as_bytes()));
        if let Err(error) = written {
            eprintln!(
                "hrx: the trace stops here, as {} cannot be written: {error}",
                self.path.display()
            );
            *open = None;
        }
    }
}
