//! Commands that destroy data outside any work tree: disks, databases and hosted resources.

use crate::base::{
    shell::Call,
    words::{self, is_listed},
};

/// The words that must all be in the command, the program first, and what it destroys.
const COMMANDS: [(&str, &str); 20] = [
    ("piton task worktree --discard", "a task's unmerged work"),
    ("wipefs -a", "a disk's contents"),
    ("blkdiscard", "a disk's contents"),
    ("diskutil eraseDisk", "a disk's contents"),
    ("dropdb", "a database"),
    ("prisma migrate reset", "a database"),
    ("redis-cli flushall", "a database"),
    ("redis-cli flushdb", "a database"),
    ("terraform destroy", "live infrastructure"),
    ("tofu destroy", "live infrastructure"),
    ("pulumi destroy", "live infrastructure"),
    ("kubectl delete namespace", "live infrastructure"),
    ("kubectl delete pvc", "a volume's data"),
    ("docker volume rm", "a volume's data"),
    ("docker volume prune", "a volume's data"),
    ("docker system prune --volumes", "a volume's data"),
    ("aws s3 rm --recursive", "a bucket's contents"),
    ("aws s3 rb --force", "a bucket's contents"),
    ("gh repo delete", "a hosted repository"),
    ("crontab -r", "every scheduled job"),
];
const SQL_CLIENTS: &str = "psql mysql mariadb sqlite3 duckdb mongosh";
const SQL: [&str; 5] =
    ["drop database", "drop schema", "drop table", "truncate table", "dropdatabase("];
const DISKS: [&str; 6] =
    ["/dev/sd", "/dev/nvme", "/dev/vd", "/dev/xvd", "/dev/disk", "/dev/mmcblk"];

pub fn loss(call: &Call) -> Option<String> {
    let program = call.program();
    let is_given =
        |wanted: &str| call.args().iter().any(|word| word.text.eq_ignore_ascii_case(wanted));
    let is_it = |(command, _): &&(&str, &str)| {
        let mut words = command.split(' ');
        words.next() == Some(program) && words.all(is_given)
    };
    let mut targets = call.outputs.clone();
    targets.extend(if program.starts_with("mkfs") {
        call.args().to_vec()
    } else {
        call.values(&["of"])
    });
    let drops = || {
        let sql = words::one_line(&(call.line() + " " + &call.text)).to_lowercase();
        SQL.iter().any(|statement| sql.contains(statement))
    };
    let lost = if targets.iter().any(|word| DISKS.iter().any(|disk| word.text.starts_with(disk))) {
        "a disk's contents"
    } else if is_listed(SQL_CLIENTS, program) && drops() {
        "data in a database"
    } else {
        COMMANDS.iter().find(is_it).filter(|_| !call.has(&["--help", "--dry-run", "--dryrun"]))?.1
    };
    Some(format!(
        "this destroys {lost}, which git cannot bring back. Check the target, and take a backup \
         first."
    ))
}
