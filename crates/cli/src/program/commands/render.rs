//! `swarlife render`: draws a picture of one generation, or an animation of many.

use anyhow::{Context, Result};
use clap::Args;
use std::io;
use std::num::NonZeroU64;
use std::path::PathBuf;
use swarlife_core::Area;
use swarlife_pictures::raster::{Animation, Frame, span, write_png};
use swarlife_runner::args::{EngineArguments, NoiseArguments, UsageError, WorldArguments, values};
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::{say, warn_if_outside};
use swarlife_runner::report::progress::ProgressTracker;
use swarlife_runner::walls;
use swarlife_runner::{input, signals};
use swarlife_universe::printing::{counted, grouped};
use swarlife_universe::{Error, Scale, Universe};

/// The size in pixels that the longer side of an animation is fitted to, unless a scale is given.
const GIF_FIT: NonZeroU64 = NonZeroU64::new(640).unwrap();
const DEFAULT_GIF_GENERATIONS: u64 = 100;
/// The most intervals between frames that an animation has when `--every` is not given.
const MOST_DEFAULT_FRAMES: u64 = 500;
const MOST_FRAMES: u64 = 100_000;

#[derive(Args)]
pub struct RenderArguments {
    /// The picture: a name that ends in .png or .gif
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Generations to advance: before a PNG, or by the last frame of a GIF [default: 0, or 100 after --start for a GIF]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count)]
    generations: Option<u64>,

    /// Show only this rectangle; X,Y is its top left corner, as for --at
    #[arg(long, value_name = "X,Y,WxH", value_parser = values::crop, allow_hyphen_values = true)]
    crop: Option<Area>,

    /// Frame the pattern without the gliders and other small spaceships that fly alone
    #[arg(long, conflicts_with = "crop")]
    core: bool,

    /// Pixels a cell, such as 4, or 1/8 for 8x8 cells in a pixel [default: to fit 1024 pixels, or 640 for a GIF]
    #[arg(long, value_parser = scale)]
    scale: Option<Scale>,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long)]
    quiet: bool,

    /// Generations to advance before the first frame [default: 0]
    #[arg(long, value_name = "N", value_parser = values::count, help_heading = "Animation")]
    start: Option<u64>,

    /// Generations between frames [default: 1, or what keeps it to 500 frames]
    #[arg(long, value_name = "N", value_parser = values::positive, help_heading = "Animation")]
    every: Option<NonZeroU64>,

    /// Frames a second, from 1 to 50 [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=50), help_heading = "Animation")]
    fps: Option<u8>,

    #[command(flatten, next_help_heading = "World")]
    world: WorldArguments,

    #[command(flatten, next_help_heading = "Noise")]
    noise: NoiseArguments,

    #[command(flatten, next_help_heading = "Engine")]
    engine: EngineArguments,
}

/// Parses `--scale`: pixels for each cell, such as `4`, or a reciprocal such as `1/8` or `0.125`.
fn scale(text: &str) -> Result<Scale, String> {
    let whole = |text| values::positive(text).ok();
    let inverse = || {
        let cells = 1.0 / text.parse::<f64>().ok()?;
        NonZeroU64::new(cells.round() as u64).filter(|_| (cells - cells.round()).abs() < 1e-6)
    };
    (whole(text).map(Scale::PixelsPerCell))
        .or_else(|| text.strip_prefix("1/").map_or_else(inverse, whole).map(Scale::CellsPerPixel))
        .ok_or_else(|| "expected a whole number such as 4, or one over one such as 1/8".to_owned())
}

impl RenderArguments {
    /// Returns whether the output is an animation, and the generations to draw, counted from the
    /// input's generation. The list is never empty.
    fn frames(&self) -> Result<(bool, Vec<u64>), UsageError> {
        let refuse = |message: &str| Err(UsageError::new(message));
        let extension = self.output.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "png" {
            if self.start.is_some() || self.every.is_some() || self.fps.is_some() {
                return refuse(
                    "--start, --every and --fps are for a .gif; -n alone chooses a PNG's generation",
                );
            }
            return Ok((false, vec![self.generations.unwrap_or(0)]));
        } else if extension != "gif" {
            return refuse("the name after -o must end in .png or .gif");
        }
        let start = self.start.unwrap_or(0);
        let last = self.generations.unwrap_or(start.saturating_add(DEFAULT_GIF_GENERATIONS));
        let Some(span) = last.checked_sub(start) else {
            return refuse(
                "-n is the generation of the last frame, so it cannot be before --start",
            );
        };
        let every = self.every.map_or(span.div_ceil(MOST_DEFAULT_FRAMES).max(1), NonZeroU64::get);
        if span / every >= MOST_FRAMES {
            return refuse("that would be over 100,000 frames; use a larger --every");
        }
        Ok((true, (start..last).step_by(every as usize).chain([last]).collect()))
    }

    /// Returns the cells that each pixel covers, and the magnification, for showing `area` at the
    /// chosen or default scale.
    fn frame(&self, area: Area, is_animation: bool) -> Result<Frame> {
        let fitted = if is_animation { Scale::Fit(GIF_FIT) } else { Scale::default() };
        self.scale.unwrap_or(fitted).frame(area).map_err(|error| match error {
            Error::Invalid(message) => {
                UsageError::new(format!("{message}; use a smaller --scale, or --crop")).into()
            }
            other => other.into(),
        })
    }
}

/// Runs the `render` command, which writes a PNG or a GIF.
pub fn render(arguments: &RenderArguments) -> Result<()> {
    let (is_animation, frames) = arguments.frames()?;
    let destination = Destination::check(&arguments.output)?;
    let builder = arguments.engine.builder()?.noise_choices(arguments.noise.choices());
    let mut universe = input::load(&arguments.world, builder, arguments.quiet)?;
    universe.start()?;
    let (first, count) = (universe.generation(), frames[frames.len() - 1]);
    if count > 0 && !arguments.quiet && walls::are_implied(&arguments.world, universe.format()) {
        walls::note_if_touched(&mut universe)?;
    }
    let last = first.checked_add(count).context("the last generation would be beyond 2^64 - 1")?;
    let frames: Vec<u64> = frames.iter().map(|frame| first + frame).collect();

    let area = match arguments.crop {
        Some(area) => area,
        None if universe.bounds().is_some() && !arguments.core => universe.area()?,
        None if is_animation => extent(&mut universe.try_clone()?, &frames, arguments)?,
        None => extent(&mut universe, &frames, arguments)?,
    };
    warn_if_outside(area, universe.bounds());
    let frame = arguments.frame(area, is_animation)?;
    // The range of live cells in a pixel, in the latest frame that had any.
    let mut last_span = None;
    let mut written = 0;
    ProgressTracker::show(universe.generation()..last, arguments.quiet, |progress| {
        let mut look = |generation: u64| {
            universe.advance_observed(generation - universe.generation(), progress)?;
            let image = universe.image(frame.view)?;
            last_span = span(&image.counts).or(last_span);
            anyhow::Ok(image)
        };
        if !is_animation {
            let image = look(last)?;
            return destination.write(|out| write_png(out, &frame, &image));
        }
        destination.write(|out| {
            let mut animation = Animation::new(out, frame, arguments.fps.unwrap_or(20))?;
            for &generation in &frames {
                animation.add(look(generation).map_err(io::Error::other)?)?;
                signals::check().map_err(io::Error::other)?;
            }
            written = animation.finish()?;
            Ok(())
        })
    })?;
    if last_span.is_none() {
        say(format_args!("warning: no live cells are in view"));
    }
    if !arguments.quiet {
        let ((width, height), side) = (frame.size(), frame.view.side);
        let what = match is_animation {
            true => counted(written, "frame"),
            false => format!("generation {}", grouped(last)),
        };
        let shading = last_span.filter(|_| side > 1).map_or(String::new(), |(least, most)| {
            let [least, most] =
                [least, most].map(|count| percentage(f64::from(count) / (side as f64).powi(2)));
            format!("; a pixel is {side}x{side} cells, shaded from {least} to {most} alive")
        });
        say(format_args!("wrote {}: {what}, {width}x{height} pixels{shading}", destination.name));
    }
    Ok(())
}

/// Formats a fraction as a percentage, in scientific notation if it is under 0.1%.
fn percentage(share: f64) -> String {
    let percent = 100.0 * share;
    if percent < 0.1 { format!("{percent:.1e}%") } else { format!("{percent:.1}%") }
}

/// Advances `universe` through the generations in `frames`, and returns an area that holds the
/// pattern in all of them, with a small margin. With `--core`, lone spaceships are left out.
fn extent(universe: &mut Universe, frames: &[u64], arguments: &RenderArguments) -> Result<Area> {
    let (mut corners, last) = (Vec::new(), frames[frames.len() - 1]);
    ProgressTracker::show(universe.generation()..last, arguments.quiet, |progress| {
        frames.iter().try_for_each(|&generation| {
            universe.advance_observed(generation - universe.generation(), progress)?;
            let core = if arguments.core { universe.core()? } else { None };
            let Area { left, top, width, height } = core.map_or_else(|| universe.area(), Ok)?;
            if width > 0 {
                let far = |start: i64, length: u64| start.saturating_add_unsigned(length - 1);
                corners.extend([(left, top, 1), (far(left, width), far(top, height), 1)]);
            }
            anyhow::Ok(())
        })
    })?;
    Ok(Area::around(corners).unwrap_or_default().with_margin())
}
