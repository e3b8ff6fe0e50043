//! SVG to PNG. Only the embedded font is used, so every machine gives the same pixels.

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{self, FontData, FontKey, FontResolver};

use crate::font::Font;

/// The most pixels in a PNG. Drawing takes four bytes of memory for each.
pub const MAX_PIXELS: u32 = 64_000_000;

/// The longest side of a PNG, in pixels. Many viewers open nothing longer.
pub const MAX_SIDE: u32 = 32_767;

/// A rendered picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Png {
    /// The PNG file.
    pub bytes: Vec<u8>,
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// The scale that was used, where the one asked for would pass [`MAX_PIXELS`] or [`MAX_SIDE`].
    pub reduced_scale: Option<f64>,
}

/// Why a picture could not be rendered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scale is not a positive number.
    #[error("the scale must be a positive number, not {0}")]
    Scale(f64),
    /// The renderer or the encoder refused the picture.
    #[error("cannot draw the picture as PNG ({0}); write it as SVG instead")]
    Render(String),
}

impl Error {
    fn render(cause: impl ToString) -> Self {
        Self::Render(cause.to_string())
    }
}

/// Renders `svg` on white, with `scale` pixels to each of its own.
pub fn render(svg: &str, scale: f64) -> Result<Png, Error> {
    if !(scale.is_finite() && scale > 0.0) {
        return Err(Error::Scale(scale));
    }
    let resolvers = usvg::Resolvers { font: &EmbeddedFonts, ..Default::default() };
    let tree =
        usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(Error::render)?;

    let (svg_width, svg_height) = (f64::from(tree.size().width()), f64::from(tree.size().height()));
    let used_scale = scale.min(largest_scale(svg_width, svg_height));
    // Rounding down keeps the picture within the limits.
    let pixels = |length: f64| ((length * used_scale) as u32).max(1);
    let (width, height) = (pixels(svg_width), pixels(svg_height));

    let mut pixmap = Pixmap::new(width, height).ok_or_else(|| Error::render("it is too large"))?;
    pixmap.fill(Color::WHITE);
    let transform = Transform::from_scale(used_scale as f32, used_scale as f32);
    resvg::render(&tree, transform, &mut pixmap.as_mut());
    let bytes = encode(&pixmap).map_err(Error::render)?;
    Ok(Png { bytes, width, height, reduced_scale: (used_scale < scale).then_some(used_scale) })
}

fn largest_scale(width: f64, height: f64) -> f64 {
    let by_area = (f64::from(MAX_PIXELS) / (width * height)).sqrt();
    by_area.min(f64::from(MAX_SIDE) / width.max(height))
}

/// Encodes an opaque pixmap. Unlike `Pixmap::encode_png`, this makes no copy of the pixels.
fn encode(pixmap: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixmap.data())?;
    writer.finish()?;
    Ok(bytes)
}

/// Answers every font family with the embedded font.
struct EmbeddedFonts;

impl EmbeddedFonts {
    const REGULAR: FontKey = FontKey(0);
    const BOLD: FontKey = FontKey(1);
    const LIGHTEST_BOLD_WEIGHT: u16 = 600;
}

impl FontResolver for EmbeddedFonts {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        Some(if font.weight() >= Self::LIGHTEST_BOLD_WEIGHT { Self::BOLD } else { Self::REGULAR })
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let font = if key == Self::BOLD { Font::Bold } else { Font::Regular };
        Some(FontData::new(font.data(), 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn svg(width: u32, height: u32, body: &str) -> String {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{body}</svg>"#
        )
    }

    fn dark_pixels(body: &str) -> usize {
        let png = render(&svg(100, 30, body), 1.0).unwrap();
        let pixmap = Pixmap::decode_png(&png.bytes).unwrap();
        pixmap.pixels().iter().filter(|pixel| pixel.red() < 128).count()
    }

    #[test]
    fn text_is_drawn_whatever_font_it_names() {
        let regular = dark_pixels(r#"<text y="20" font-family="No Such Font">main</text>"#);
        let bold = dark_pixels(r#"<text y="20" font-weight="bold">main</text>"#);
        assert_eq!(dark_pixels(""), 0);
        assert!(0 < regular && regular < bold, "{regular} and {bold} dark pixels");
    }

    #[test]
    fn scale_multiplies_the_size() {
        let png = render(&svg(100, 30, ""), 2.5).unwrap();
        assert_eq!((png.width, png.height, png.reduced_scale), (250, 75, None));
        assert!(render(&svg(100, 30, ""), f64::NAN).is_err());
    }

    #[test]
    fn large_pictures_are_scaled_down() {
        let png = render(&svg(4 * MAX_SIDE, 8, ""), 1.0).unwrap();
        assert_eq!((png.width, png.height, png.reduced_scale), (MAX_SIDE, 2, Some(0.25)));
        assert_eq!(largest_scale(16_000.0, 16_000.0), 0.5);
    }
}
