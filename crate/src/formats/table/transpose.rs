//! Turns a table with its channels in rows into the usual kind, so that one reader serves both.

use super::cursor::{Cursor, count_lines};
use super::layout::Layout;
use crate::formats::limits::Budget;
use crate::formats::{Separator, selection};
use crate::model::{MAX_CHANNELS, Result};

/// Rows allowed beyond the channels, for times and labels.
const SPARE_ROWS: usize = 8;

/// The same cells with rows and columns swapped and tabs between them, and the line that each new column came from.
pub fn transpose(name: &str, text: &[u8], layout: &Layout, budget: &mut Budget) -> Result<(Vec<u8>, Vec<usize>)> {
    let headed = !layout.headings.names.is_empty() && !layout.headings.commented;
    let start = if headed { layout.headings.start } else { layout.data.start };
    let mut cursor = Cursor::new(&text[..layout.data.end], start, layout.separator);
    let (mut rows, mut lines, mut counted_to) = (Vec::new(), Vec::new(), 0);
    while cursor.next_row() {
        if rows.len() == MAX_CHANNELS + SPARE_ROWS {
            return Err(selection::too_many(count_lines(text[start..layout.data.end].trim_ascii())));
        }
        lines.push(lines.last().unwrap_or(&1) + count_lines(&text[counted_to..cursor.at]) - 1);
        counted_to = cursor.at;
        rows.push(cursor.clone());
        cursor.cells().for_each(drop);
    }
    let mut turned = Vec::with_capacity(text.len() + text.len() / 16);
    while rows.iter().any(|row| row.in_row) {
        let (before, alone) = (turned.len(), rows.len() == 1);
        for row in &mut rows {
            let cell = row.cell().unwrap_or_default();
            let plain = cell.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.,".contains(byte));
            let quote = (!plain || (alone && cell.is_empty())).then_some(b'"');
            turned.extend(quote.iter().chain(cell).chain(&quote));
            turned.push(Separator::Tab.byte());
        }
        turned.pop();
        turned.push(b'\n');
        budget.spend(name, (turned.len() - before) as u64)?;
    }
    Ok((turned, lines))
}
