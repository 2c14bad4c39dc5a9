//! `HRX_TRACE`.

use std::fs;

use hrx::Device;
use hrx_test_support::run;
use serde_json::Value;

use crate::executors::{in_own_process, message, own_process};
use crate::kernels::Step;

/// Ends with the device still open, as a GPU always is.
fn work() -> hrx::Result<()> {
    let device = Device::open()?;
    let stream = device.stream()?;
    let mut x = device.upload(&[1u32; 100])?;
    let mut y = device.upload(&[2u32; 100])?;
    let graph = device.record(|on| Step { y: &mut x, n: 100 }.launch(on))?;
    stream.fill(&mut y, 3)?;
    Step { y: &mut y, n: 100 }.launch(&stream)?;
    stream.copy(&mut x, &y)?;
    graph.replay(&device)?;
    assert_eq!(x.to_vec()?, [31; 100]);
    std::mem::forget((device, stream));
    Ok(())
}

#[test]
fn the_trace_has_each_piece_of_work_on_its_stream() {
    let Some(mut child) = own_process() else {
        return work().unwrap();
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("größe 1.json");
    run(child.env("HRX_TRACE", &path));
    let trace: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let spans_of = |stream: &str| -> Vec<&Value> {
        let row = events
            .iter()
            .find(|event| event["args"]["name"] == stream)
            .unwrap();
        events
            .iter()
            .filter(|event| event["ph"] == "X" && event["tid"] == row["tid"])
            .collect()
    };
    for (stream, expected) in [
        ("stream 1", &["fill", "step", "copy"][..]),
        ("default stream", &["replay"]),
        (
            "copies to and from the host",
            &["upload", "upload", "download"],
        ),
    ] {
        let spans = spans_of(stream);
        let names: Vec<_> = spans
            .iter()
            .map(|span| span["name"].as_str().unwrap())
            .collect();
        assert_eq!(names, expected);
        let mut clock = 0.0;
        for span in spans {
            let [start, duration] = ["ts", "dur"].map(|key| span[key].as_f64().unwrap());
            assert!(start >= clock - 1e-4 && duration >= 0.0, "{span}");
            clock = start + duration;
        }
    }
    let spans = spans_of("stream 1");
    assert_eq!(spans[1]["args"]["groups"], serde_json::json!([2, 1, 1]));
    assert_eq!(spans[2]["args"]["bytes"], 400);
}

#[test]
fn a_trace_that_cannot_be_written_is_an_error() {
    if in_own_process(&[("HRX_TRACE", "/absent/trace.json")]) {
        assert!(
            message(Device::open())
                .starts_with("HRX_TRACE names /absent/trace.json, which cannot be written")
        );
    }
}
