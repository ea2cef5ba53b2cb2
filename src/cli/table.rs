//! Rows of untrusted text in aligned columns.

use std::fmt::{self, Display};

use console::{Alignment, Term, measure_text_width, pad_str, style};

use crate::text;

/// The last column is cut to fit the terminal, but never below this.
const NARROWEST: usize = 24;
const PIPE_WIDTH: usize = 160;

pub(super) struct Table<const N: usize> {
    rows: Vec<[String; N]>,
}

impl<const N: usize> Table<N> {
    pub(super) fn new(headings: [&str; N]) -> Self {
        Self { rows: vec![headings.map(str::to_owned)] }
    }

    /// An empty cell shows as a dash.
    pub(super) fn row(&mut self, cells: [&str; N]) {
        self.rows.push(cells.map(|cell| text::one_line(if cell.is_empty() { "-" } else { cell }, PIPE_WIDTH)));
    }
}

impl<const N: usize> Display for Table<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |column: usize| self.rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
        let widths: Vec<_> = (0..N - 1).map(|column| widest(column) + 2).collect();
        let screen = Term::stdout().size_checked().map_or(PIPE_WIDTH, |(_, columns)| columns.into());
        let room = screen.saturating_sub(widths.iter().sum()).max(NARROWEST);
        for (index, row) in self.rows.iter().enumerate() {
            let padded = row.iter().zip(&widths).map(|(cell, &width)| pad_str(cell, width, Alignment::Left, None));
            let line = padded.collect::<String>() + &text::one_line(&row[N - 1], room);
            writeln!(f, "{}", if index == 0 { style(line).bold() } else { style(line) })?;
        }
        Ok(())
    }
}
