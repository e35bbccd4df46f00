//! A view as text. `{}` is plain, and `{:#}` has colours. Buttons are left out.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

use super::{Line, Row, Tone, View};

impl Display for View {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for row in &self.rows {
            match row {
                Row::Line(line) if line.spans.is_empty() && !line.buttons.is_empty() => {}
                Row::Line(line) => {
                    line.fmt(f)?;
                    writeln!(f)?;
                }
                Row::Columns { left, right, .. } => {
                    left.fmt(f)?;
                    right.fmt(f)?;
                }
                Row::Field(_) => {}
                Row::Diff { source, .. } => {
                    for line in source.lines() {
                        paint(f, diff_tone(line), line)?;
                        writeln!(f)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:1$}", "", self.indent)?;
        self.spans.iter().try_for_each(|span| paint(f, span.tone, &span.text))
    }
}

fn diff_tone(line: &str) -> Tone {
    match line.as_bytes().first() {
        Some(b'+') => Tone::Good,
        Some(b'-') => Tone::Bad,
        Some(b'@') => Tone::Accent,
        _ => Tone::Plain,
    }
}

fn paint(f: &mut Formatter<'_>, tone: Tone, text: &str) -> fmt::Result {
    let style = match tone {
        _ if !f.alternate() => Style::new(),
        Tone::Plain => Style::new(),
        Tone::Strong => Style::new().bold(),
        Tone::Dim => Style::new().dimmed(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Bad => AnsiColor::Red.on_default(),
        Tone::Accent => AnsiColor::Cyan.on_default(),
    };
    write!(f, "{style}{text}{style:#}")
}
