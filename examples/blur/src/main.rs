//! Blurs a PNG with a tiled kernel: `cargo run --example blur -- IN.png OUT.png`.
//! With no arguments it draws its own input.

pub(crate) mod picture;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use hrx::Align4;
use hrx::prelude::*;

use self::picture::Picture;

kernel! {
    #![unsafe(trusted)]
    #![compiler("clang")] // libloomc has less of HIP.
    #include <hip/hip_runtime.h>

    constexpr int TILE = 16, RADIUS = 4, SPAN = TILE + 2 * RADIUS;
    // Binomial, with a sum of 256.
    constexpr unsigned WEIGHTS[] = {1, 8, 28, 56, 70, 56, 28, 8, 1};

    // A Gaussian blur. Beyond the picture, its edge repeats.
    __global__ [[loom::workgroup_size(TILE, TILE, 1), hrx::items(width, height), hrx::require(width * height < 1 << 30)]]
    void blur([[hrx::len(width * height)]] const uchar4* input, [[hrx::len(width * height)]] uchar4* output,
              int width, int height) {
        __shared__ uchar4 tile[SPAN][SPAN];
        __shared__ ushort4 rows[SPAN][TILE];
        int left = blockIdx.x * TILE, top = blockIdx.y * TILE, tx = threadIdx.x, ty = threadIdx.y;

        // The workgroup reads its tile and the border around it once.
        for (int i = ty * TILE + tx; i < SPAN * SPAN; i += TILE * TILE) {
            int x = min(max(left + i % SPAN - RADIUS, 0), width - 1);
            int y = min(max(top + i / SPAN - RADIUS, 0), height - 1);
            tile[i / SPAN][i % SPAN] = input[y * width + x];
        }
        __syncthreads();

        for (int y = ty; y < SPAN; y += TILE) {
            unsigned r = 0, g = 0, b = 0, a = 0;
            for (int k = 0; k <= 2 * RADIUS; ++k) {
                uchar4 p = tile[y][tx + k];
                r += WEIGHTS[k] * p.x, g += WEIGHTS[k] * p.y, b += WEIGHTS[k] * p.z, a += WEIGHTS[k] * p.w;
            }
            rows[y][tx] = make_ushort4(r, g, b, a);
        }
        __syncthreads();

        // Starting from one half rounds to nearest.
        unsigned r = 1 << 15, g = r, b = r, a = r;
        for (int k = 0; k <= 2 * RADIUS; ++k) {
            ushort4 p = rows[ty + k][tx];
            r += WEIGHTS[k] * p.x, g += WEIGHTS[k] * p.y, b += WEIGHTS[k] * p.z, a += WEIGHTS[k] * p.w;
        }
        if (left + tx < width && top + ty < height)
            output[(top + ty) * width + left + tx] = make_uchar4(r >> 16, g >> 16, b >> 16, a >> 16);
    }
}

pub(crate) fn blur(device: &Device, picture: &Picture) -> hrx::Result<Picture> {
    let input = device.upload(&picture.pixels)?;
    let mut output = device.zeros::<Align4<[u8; 4]>>(input.len())?;
    let width = picture.width as i32;
    let height = picture.height as i32;
    Blur {
        input: &input.cast()?,
        output: &mut output,
        width,
        height,
    }
    .launch(device)?;
    Ok(Picture {
        pixels: output.cast()?.to_vec()?,
        ..*picture
    })
}

fn run() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (picture, output) = match &paths[..] {
        [input, output] => (
            Picture::read(input)
                .map_err(|cause| format!("cannot read {}: {cause}", input.display()))?,
            output.clone(),
        ),
        [] => {
            let picture = Picture::draw(1920, 1080);
            let input = std::env::current_exe()?.with_file_name("sharp.png");
            picture.write(&input)?;
            println!("drew {}", input.display());
            (picture, input.with_file_name("blurred.png"))
        }
        _ => return Err("give IN.png and OUT.png, or nothing".into()),
    };
    let device = Device::open()?;
    blur(&device, &picture)?
        .write(&output)
        .map_err(|cause| format!("cannot write {}: {cause}", output.display()))?;
    println!(
        "blurred {}x{} on {} into {}",
        picture.width,
        picture.height,
        device.info().name,
        output.display()
    );
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reference(
        &Picture {
            ref pixels,
            width,
            height,
        }: &Picture,
    ) -> Vec<[u8; 4]> {
        let pass = |source: Vec<[u32; 4]>, stride: usize, length: usize| {
            (0..source.len())
                .map(|index| {
                    let position = index / stride % length;
                    let mut sum = [0; 4];
                    for (k, weight) in [1, 8, 28, 56, 70, 56, 28, 8, 1].into_iter().enumerate() {
                        let near = (position + k).saturating_sub(4).min(length - 1);
                        let [r, g, b, a] = source[index - position * stride + near * stride];
                        sum = [
                            sum[0] + weight * r,
                            sum[1] + weight * g,
                            sum[2] + weight * b,
                            sum[3] + weight * a,
                        ];
                    }
                    sum
                })
                .collect::<Vec<_>>()
        };
        let rows = pass(
            pixels.iter().map(|pixel| pixel.map(u32::from)).collect(),
            1,
            width,
        );
        pass(rows, width, height)
            .iter()
            .map(|sum| sum.map(|channel| ((channel + 32768) >> 16) as u8))
            .collect()
    }

    #[test]
    fn equals_the_cpu() -> hrx::Result<()> {
        let device = Device::open()?;
        for (width, height) in [(1920, 1080), (37, 19), (1, 1)] {
            let picture = Picture::draw(width, height);
            assert!(
                blur(&device, &picture)?.pixels == reference(&picture),
                "at {width}x{height}"
            );
        }
        Ok(())
    }

    #[test]
    fn a_png_keeps_its_pixels() {
        let folder = tempfile::tempdir().unwrap();
        let picture = Picture::draw(37, 19);
        let path = folder.path().join("größe 1.png");
        picture.write(&path).unwrap();
        assert_eq!(Picture::read(&path).unwrap().pixels, picture.pixels);
    }
}

#[test]
fn keeps_its_contract() -> hrx::Result<()> {
    use hrx::Kernel;
    Blur::check_contract()?;
    Ok(())
}
