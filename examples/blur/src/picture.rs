//! Pictures, to and from PNG files.

use std::error::Error;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

const MAX_PIXELS: u64 = 1 << 28;

pub(crate) struct Picture {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Red, green, blue and alpha, row by row.
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Rings that grow finer, over a chequered gradient: hard edges at every scale.
    pub(crate) fn draw(width: usize, height: usize) -> Self {
        let pixel = |x: usize, y: usize| {
            let squared = x.abs_diff(width / 2).pow(2) + y.abs_diff(height / 2).pow(2);
            let red = (255 * x / width) as u8;
            let blue = (255 * y / height) as u8;
            match squared < (height * 2 / 5).pow(2) {
                true if (squared / 3000).is_multiple_of(2) => [255; 4],
                true => [20, 20, 40, 255],
                false => [
                    red,
                    if (x / 40 + y / 40).is_multiple_of(2) {
                        200
                    } else {
                        60
                    },
                    blue,
                    255,
                ],
            }
        };
        Self {
            width,
            height,
            pixels: (0..width * height)
                .map(|index| pixel(index % width, index / width))
                .collect(),
        }
    }

    pub(crate) fn read(path: &Path) -> Result<Self, Box<dyn Error>> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let (width, height) = reader.info().size();
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(format!("it has more than {MAX_PIXELS} pixels").into());
        }
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
        let frame = reader.next_frame(&mut bytes)?;
        let samples = bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples());
        let pixels = samples.map(|sample| match *sample {
            [r, g, b, a] => [r, g, b, a],
            [r, g, b] => [r, g, b, 255],
            [grey, a] => [grey, grey, grey, a],
            _ => [sample[0], sample[0], sample[0], 255],
        });
        Ok(Self {
            width: frame.width as usize,
            height: frame.height as usize,
            pixels: pixels.collect(),
        })
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), Box<dyn Error>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder
            .write_header()?
            .write_image_data(self.pixels.as_flattened())?;
        // The output may be the input, which a failed write must not destroy.
        let temporary = path.with_extension(format!("{}.tmp", std::process::id()));
        let written = fs::write(&temporary, bytes).and_then(|()| fs::rename(&temporary, path));
        Ok(written.inspect_err(|_| _ = fs::remove_file(&temporary))?)
    }
}
