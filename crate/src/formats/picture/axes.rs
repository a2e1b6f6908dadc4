//! What the description of a TIFF says about its pages: ImageJ's, OME's or tifffile's.

use serde::Deserialize;

use crate::formats::counted;

#[derive(Debug, Default)]
pub struct Description {
    /// None where the pages are just pages.
    pub axes: Option<Axes>,
    /// ImageJ gives the unit of the resolution tags here.
    pub metres_per_unit: Option<f64>,
    /// OME gives the size of a pixel here.
    pub pixels_per_metre: Option<[f64; 2]>,
}

#[derive(Debug)]
pub struct Axes {
    pub channels: usize,
    pub frames: usize,
    /// How many pages pass before the channel changes.
    stride: usize,
    /// The channel and frame of each page, where the file lists them.
    listed: Vec<(usize, usize)>,
    pub names: Vec<String>,
}

impl Axes {
    fn regular(channels: usize, frames: usize, stride: usize) -> Self {
        Self { channels, frames, stride, listed: Vec::new(), names: Vec::new() }
    }

    pub fn pages(&self) -> usize {
        self.channels.saturating_mul(self.frames)
    }

    /// The channel and the frame of a page.
    pub fn place(&self, page: usize) -> (usize, usize) {
        let (turn, within) = (page / self.stride, page % self.stride);
        let regular = (turn % self.channels, turn / self.channels * self.stride + within);
        self.listed.get(page).copied().unwrap_or(regular)
    }
}

/// `pages` and `bands` are what the file really holds. Fails, with the cause, where pages are missing.
pub fn describe(text: &str, pages: usize, bands: usize) -> Result<Description, String> {
    let description = if text.starts_with("ImageJ=") {
        imagej(text, pages)
    } else if text.contains("<OME") || text.contains(":OME ") {
        ome(text, pages, bands).unwrap_or_default()
    } else {
        Description { axes: shaped(text).filter(|axes| axes.pages() == pages), ..Description::default() }
    };
    match &description.axes {
        Some(axes) if axes.pages() > pages => Err(format!("it has {} of {}", counted(pages, "page"), axes.pages())),
        _ => Ok(description),
    }
}

fn metres(unit: &str) -> Option<f64> {
    Some(match unit {
        "nm" => 1e-9,
        "micron" | "microns" | "um" | "µm" | "μm" | "\\u00B5m" | "&#181;m" | "&#xB5;m" => 1e-6,
        "mm" => 1e-3,
        "cm" => 1e-2,
        "m" | "meter" => 1.0,
        "inch" | "in" => super::METRES_PER_INCH,
        _ => return None,
    })
}

fn count(text: Option<&str>) -> Option<usize> {
    text?.trim().parse().ok().filter(|&count| count > 0)
}

fn imagej(text: &str, pages: usize) -> Description {
    let field = |key: &str| text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
    let [channels, slices, frames] = ["channels", "slices", "frames"].map(|key| count(field(key)));
    let axes = channels.or(slices).or(frames).map(|_| {
        let channels = channels.unwrap_or(1);
        let frames = slices.unwrap_or(1).saturating_mul(frames.unwrap_or(1));
        Axes::regular(channels, frames.max(pages / channels), 1)
    });
    Description { axes, metres_per_unit: field("unit").and_then(metres), pixels_per_metre: None }
}

/// The opening tags of the elements called `name`, in any namespace.
fn elements<'a>(xml: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let tags = xml.split('<').filter_map(|rest| rest.split('>').next()).filter(|tag| !tag.starts_with('/'));
    tags.filter(move |tag| {
        tag.split([' ', '\n', '\r', '\t', '/']).next().and_then(|t| t.rsplit(':').next()) == Some(name)
    })
}

fn attribute<'a>(tag: &'a str, key: &str) -> Option<&'a str> {
    tag.match_indices(key).filter(|(at, _)| tag[..*at].ends_with(char::is_whitespace)).find_map(|(at, _)| {
        let value = tag[at + key.len()..].strip_prefix('=')?;
        let quote = value.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        value[1..].split(quote).next()
    })
}

fn ome(xml: &str, pages: usize, bands: usize) -> Option<Description> {
    // Only the first series is read.
    let xml = xml.split("</Pixels>").next()?;
    let pixels = elements(xml, "Pixels").next()?;
    let size = |axis: char| count(attribute(pixels, &format!("Size{axis}"))).unwrap_or(1);
    let (channels, frames) = ((size('C') / bands).max(1), size('Z').saturating_mul(size('T')));
    let faster = attribute(pixels, "DimensionOrder")?.chars().skip(2).take_while(|&axis| axis != 'C');
    let mut axes = Axes::regular(channels, frames, faster.map(size).fold(1, usize::saturating_mul));
    if pages < axes.pages() && elements(xml, "UUID").next().is_some() {
        // The set is spread over several files, with a channel or a frame in each.
        axes = if pages == frames { Axes::regular(1, pages, 1) } else { Axes::regular(channels, pages / channels, 1) };
    } else if pages == axes.pages() && elements(xml, "TiffData").count() == pages {
        axes.listed = vec![(0, 0); pages];
        for tag in elements(xml, "TiffData") {
            let [page, c, z, t] =
                ["IFD", "FirstC", "FirstZ", "FirstT"].map(|key| count(attribute(tag, key)).unwrap_or(0));
            *axes.listed.get_mut(page)? = (c, t.saturating_mul(size('Z')).saturating_add(z));
        }
    }
    let unescaped =
        |name: &str| name.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&");
    let names = elements(xml, "Channel").filter_map(|tag| attribute(tag, "Name")).filter(|name| !name.is_empty());
    axes.names = names.map(unescaped).collect();
    let density = |axis: char| {
        let size: f64 = fast_float2::parse(attribute(pixels, &format!("PhysicalSize{axis}"))?).ok()?;
        let unit = metres(attribute(pixels, &format!("PhysicalSize{axis}Unit")).unwrap_or("µm"))?;
        Some(1.0 / (size * unit)).filter(|density| density.is_finite() && *density > 0.0)
    };
    let pixels_per_metre = density('X').zip(density('Y')).map(<[f64; 2]>::from);
    Some(Description { axes: Some(axes).filter(|axes| axes.pages() > 0), metres_per_unit: None, pixels_per_metre })
}

#[derive(Deserialize)]
struct Shape {
    shape: Vec<usize>,
    axes: String,
}

fn shaped(text: &str) -> Option<Axes> {
    let Shape { shape, axes } = serde_json::from_slice(text.as_bytes()).ok()?;
    let outer = shape.get(..axes.find('Y')?)?;
    let channel = axes.find('C').filter(|&channel| channel < outer.len())?;
    let product = |sizes: &[usize]| sizes.iter().copied().fold(1, usize::saturating_mul);
    let stride = product(&outer[channel + 1..]);
    Some(Axes::regular(outer[channel], product(&outer[..channel]).saturating_mul(stride), stride))
}
