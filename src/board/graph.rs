//! The tasks as a drawing: each follows those that it comes after, as words do on a page.

use std::collections::HashMap;

use super::{pen::Pen, task};
use crate::plan::status::Board;

const WIDTH: usize = 196;
const HEIGHT: usize = 50;
const ACROSS: usize = 40;
const DOWN: usize = 18;
/// At each side, for the arrows that turn there.
const MARGIN: usize = 16;
/// A longer chain goes on below.
const COLUMNS: usize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Cell {
    column: usize,
    row: usize,
}

impl Cell {
    fn x(self) -> usize {
        MARGIN + self.column * (WIDTH + ACROSS)
    }

    fn y(self) -> usize {
        self.row * (HEIGHT + DOWN)
    }
}

pub(super) fn render(pen: &Pen, board: &Board, plan: &str) -> String {
    if board.tasks.len() < 2 {
        return String::new();
    }
    let numbers: HashMap<_, _> =
        board.tasks.iter().enumerate().map(|(at, it)| (&it.0.id, at)).collect();
    let earlier =
        board.tasks.iter().map(|(task, _)| task.after.iter().filter_map(|id| numbers.get(id)));
    let earlier: Vec<Vec<usize>> = earlier.map(|it| it.copied().collect()).collect();
    let cells = lay_out(&earlier);
    let mut shapes = String::new();
    for (to, from) in cells.iter().zip(&earlier) {
        shapes.extend(from.iter().map(|from| arrow(cells[*from], *to)));
    }
    for ((task, status), cell) in board.tasks.iter().zip(&cells) {
        // The list of tasks below serves the keyboard, so that it need not pass them all twice.
        shapes += &format!(
            "<a href=\"#{}\" tabindex=\"-1\" class=\"{status}\"><title>{}</title>\
             <svg x=\"{}\" y=\"{}\" width=\"{WIDTH}\" height=\"{HEIGHT}\">\
             <rect x=\"1\" y=\"1\" width=\"{}\" height=\"{}\" rx=\"8\"/>\
             <text x=\"12\" y=\"20\" class=\"id\">{} · {status}</text>\
             <text x=\"12\" y=\"38\">{}</text></svg></a>\n",
            task::anchor(pen, plan, task),
            pen.text(&task.title),
            cell.x(),
            cell.y(),
            WIDTH - 2,
            HEIGHT - 2,
            pen.clipped(&task.id, 14),
            pen.clipped(&task.title, 26),
        );
    }
    let width = cells.iter().map(|it| it.x()).max().unwrap_or(0) + WIDTH + MARGIN;
    let height = cells.iter().map(|it| it.y()).max().unwrap_or(0) + HEIGHT + DOWN;
    format!(
        "<div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"Task graph\">\
         <svg class=\"graph\" width=\"{width}\" viewBox=\"0 0 {width} {height}\">{shapes}</svg></div>"
    )
}

/// `earlier` has, for each task, those that it comes after.
fn lay_out(earlier: &[Vec<usize>]) -> Vec<Cell> {
    let mut cells = vec![Cell::default(); earlier.len()];
    for _ in 0..earlier.len() {
        let before = cells.clone();
        for (task, from) in earlier.iter().enumerate() {
            cells[task].column = from.iter().map(|it| cells[*it].column + 1).max().unwrap_or(0);
        }
        if cells == before {
            break;
        }
    }
    let mut is_joined: Vec<_> = earlier.iter().map(|it| !it.is_empty()).collect();
    for &task in earlier.iter().flatten() {
        is_joined[task] = true;
    }
    let (mut joined, loose): (Vec<_>, Vec<_>) = (0..earlier.len()).partition(|it| is_joined[*it]);

    // Each is level with the highest task that it comes after, where there is room.
    joined.sort_by_key(|it| cells[*it].column);
    let columns: Vec<_> = joined.chunk_by(|a, b| cells[*a].column == cells[*b].column).collect();
    for column in columns {
        let wish = |task: usize| earlier[task].iter().map(|it| cells[*it].row).min().unwrap_or(0);
        let mut wishes: Vec<_> = column.iter().map(|task| (wish(*task), *task)).collect();
        wishes.sort_unstable();
        let mut free = 0;
        for (wish, task) in wishes {
            cells[task].row = wish.max(free);
            free = cells[task].row + 1;
        }
    }
    let mut rows = 0;
    let bands = joined.chunk_by(|a, b| cells[*a].column / COLUMNS == cells[*b].column / COLUMNS);
    for band in bands.collect::<Vec<_>>() {
        let top = rows;
        let first = band.iter().map(|it| cells[*it].row).min().unwrap_or(0);
        for task in band {
            let Cell { column, row } = cells[*task];
            cells[*task] = Cell { column: column % COLUMNS, row: top + row - first };
            rows = rows.max(cells[*task].row + 1);
        }
    }
    for (at, task) in loose.into_iter().enumerate() {
        cells[task] = Cell { column: at % COLUMNS, row: rows + at / COLUMNS };
    }
    cells
}

/// One that passes a column or turns back runs between two rows, so it never seems to end at a task on its way.
fn arrow(from: Cell, to: Cell) -> String {
    let left = from.x() + WIDTH;
    let right = to.x();
    let start = from.y() + HEIGHT / 2;
    let end = to.y() + HEIGHT / 2;
    let bend = |x: usize, from: usize, to: usize| {
        format!("C{0} {from} {0} {to} {1} {to}", x + ACROSS / 2 - 4, x + ACROSS - 6)
    };
    let way = if to.column <= from.column {
        let lane = to.y().saturating_sub(DOWN / 2);
        let back = right - 8;
        format!(
            "h6q6 0 6 6V{}q0 6 -6 6H{back}q-6 0 -6 6V{}q0 6 6 6h2",
            lane.saturating_sub(6),
            end - 6
        )
    } else if to.column > from.column + 1 {
        let lane = from.y() + HEIGHT + DOWN / 2;
        let last = right - ACROSS;
        format!("{}H{last}{}", bend(left, start, lane), bend(last, lane, end))
    } else {
        bend(left, start, end)
    };
    format!("<path d=\"M{left} {start}{way}h5m-5 -4l5 4l-5 4\"/>")
}

#[cfg(test)]
mod tests {
    use super::lay_out;

    #[test]
    fn a_task_stands_right_of_all_that_it_comes_after_and_has_its_own_cell() {
        let cells = lay_out(&[vec![2, 3], vec![], vec![1], vec![1], vec![], vec![1, 0]]);
        let cells: Vec<_> = cells.iter().map(|it| (it.column, it.row)).collect();
        assert_eq!(cells, [(2, 0), (0, 0), (1, 0), (1, 1), (0, 2), (3, 0)]);
    }

    #[test]
    fn a_long_chain_goes_on_below_its_branches() {
        let cells = lay_out(&[vec![], vec![0], vec![0], vec![1], vec![3], vec![4], vec![5]]);
        let cells: Vec<_> = cells.iter().map(|it| (it.column, it.row)).collect();
        assert_eq!(cells, [(0, 0), (1, 0), (1, 1), (2, 0), (3, 0), (0, 2), (1, 2)]);
    }
}
