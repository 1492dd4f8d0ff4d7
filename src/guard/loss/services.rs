//! Commands that destroy data outside any work tree: disks, databases and hosted resources.

use super::launched::{is_one_of, name_of};
use crate::base::{shell::Call, words};

const DISK: &str = "a disk's contents";
const DATABASE: &str = "data in a database";
const VOLUME: &str = "a volume's data";
const BUCKET: &str = "a bucket's contents";
const INFRASTRUCTURE: &str = "live infrastructure";

/// A command, and what it destroys. After the program come words in their order, options anywhere,
/// and `SQL` for a statement that wipes. `a|b` is either, the first `*` of a word is any text, and `!a`
/// must be absent.
const WIPES: &[(&str, &str)] = &[
    ("piton task worktree --discard", "a task's unmerged work"),
    ("crontab -r", "every scheduled job"),
    ("gh|glab repo delete", "a hosted repository"),
    ("wipefs -a|--all", DISK),
    ("blkdiscard|Format-Volume|Clear-Disk", DISK),
    ("diskutil eraseDisk|eraseVolume|zeroDisk", DISK),
    ("zfs|zpool destroy", DISK),
    ("psql|pgcli|mysql|mycli|mariadb|sqlite|litecli|duckdb|cockroach|usql SQL", DATABASE),
    ("mongo|mongosh|cqlsh|sqlcmd|Invoke-Sqlcmd|clickhouse|clickhouse-client|snowsql SQL", DATABASE),
    ("prisma|supabase|turso|wrangler|bq|heroku|manage.py|rails|artisan SQL", DATABASE),
    ("dropdb|pg_dropcluster", DATABASE),
    ("pg_restore -c|--clean", DATABASE),
    ("mysqladmin|mariadb-admin drop", DATABASE),
    ("mongorestore --drop", DATABASE),
    ("redis-cli|valkey-cli flushall|flushdb", DATABASE),
    ("prisma migrate reset", DATABASE),
    ("prisma db push --accept-data-loss|--force-reset", DATABASE),
    ("drizzle-kit push* --force", DATABASE),
    ("sequelize|sequelize-cli db:drop|db:migrate:undo:all", DATABASE),
    ("typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm schema:drop", DATABASE),
    ("mikro-orm schema:drop|schema:fresh|migration:fresh", DATABASE),
    ("knex migrate:rollback --all", DATABASE),
    ("artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe", DATABASE),
    ("ace migration:fresh|migration:refresh|migration:reset|db:wipe|db:truncate", DATABASE),
    ("console doctrine:database:drop|doctrine:schema:drop|d:d:d", DATABASE),
    ("console doctrine:fixtures:load !--append", DATABASE),
    ("wp db reset|drop|clean", DATABASE),
    ("drush sql-drop|sql:drop", DATABASE),
    ("rails|rake db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset", DATABASE),
    ("rails|rake db:schema:load*|db:structure:load|db:seed:replant", DATABASE),
    ("manage.py|manage|django-admin|django flush|reset_db|reset_schema", DATABASE),
    ("manage.py|manage|django-admin|django migrate zero", DATABASE),
    ("alembic|flask downgrade base", DATABASE),
    ("mix ecto.drop|ecto.reset", DATABASE),
    ("dotnet|dotnet-ef|sqlx|diesel|cargo database|db drop|reset", DATABASE),
    ("flyway clean", DATABASE),
    ("mvn|mvnw|gradle|gradlew flyway:clean|flywayClean|liquibase:dropAll", DATABASE),
    ("liquibase drop-all|dropAll", DATABASE),
    ("dbmate|migrate|goose drop|reset", DATABASE),
    ("atlas schema clean", DATABASE),
    ("supabase db reset", DATABASE),
    ("supabase stop --no-backup", DATABASE),
    ("turso db destroy", DATABASE),
    ("pscale|neonctl|neon database|databases|branch|branches|projects delete", DATABASE),
    ("heroku pg:reset", DATABASE),
    ("firebase firestore:delete|database:remove|firestore:databases:delete", DATABASE),
    ("wrangler d1|namespace|bucket delete", DATABASE),
    ("bq rm", DATABASE),
    ("aws rds|dynamodb|redshift|docdb|elasticache delete-*", DATABASE),
    ("gcloud sql|spanner|firestore|bigtable|redis delete", DATABASE),
    ("az sql|postgres|mysql|cosmosdb delete", DATABASE),
    ("docker|podman|nerdctl volume rm|remove|prune", VOLUME),
    ("docker|podman|nerdctl system prune --volumes", VOLUME),
    ("docker|podman|nerdctl compose down -v|--volumes", VOLUME),
    ("docker-compose|podman-compose|compose|sail down -v|--volumes", VOLUME),
    ("podman system reset", VOLUME),
    ("kubectl|oc delete pvc|pvc/*|pv|pv/*|persistentvolume*", VOLUME),
    ("aws ec2|efs delete-volume|delete-snapshot|delete-file-system", VOLUME),
    ("aws s3 rm --recursive", BUCKET),
    ("aws s3 rb --force", BUCKET),
    ("aws s3api delete-bucket|delete-objects", BUCKET),
    ("gcloud storage rm -r|-R|--recursive", BUCKET),
    ("gcloud storage buckets delete", BUCKET),
    ("gcloud|gsutil rm gs://***", BUCKET),
    ("gsutil|s3cmd|mc|azcopy rm|del|remove -r|-R|--recursive", BUCKET),
    ("az storage delete-batch", BUCKET),
    ("az storage account|container|share delete", BUCKET),
    ("rclone purge|delete", BUCKET),
    ("terraform|tofu|terragrunt|pulumi|cdk|cdktf|vagrant destroy", INFRASTRUCTURE),
    ("terraform|tofu|terragrunt apply -destroy|--destroy", INFRASTRUCTURE),
    ("pulumi down", INFRASTRUCTURE),
    ("serverless|sls|sst remove", INFRASTRUCTURE),
    ("sam delete", INFRASTRUCTURE),
    ("kubectl|oc delete namespace|namespaces|namespace/*|ns|ns/*", INFRASTRUCTURE),
    ("kubectl|oc delete --all", INFRASTRUCTURE),
    ("eksctl delete cluster", INFRASTRUCTURE),
    ("aws delete-stack|delete-cluster|terminate-instances", INFRASTRUCTURE),
    ("gcloud projects|instances|disks|clusters delete", INFRASTRUCTURE),
    ("az group|vm|aks delete", INFRASTRUCTURE),
    ("doctl droplet|cluster|databases|volume delete", INFRASTRUCTURE),
    ("fly|flyctl destroy", INFRASTRUCTURE),
    ("heroku apps:destroy|addons:destroy", INFRASTRUCTURE),
    ("supabase projects delete", INFRASTRUCTURE),
];
const REHEARSALS: [&str; 6] =
    ["--help", "-help", "--dry-run", "--dryrun", "--pretend", "--preview-only"];
const DISKS: [&str; 6] =
    ["/dev/sd", "/dev/nvme", "/dev/vd", "/dev/xvd", "/dev/disk", "/dev/mmcblk"];

pub(super) fn loss(call: &Call) -> Option<String> {
    let name = name_of(call);
    let is_it = |(form, _): &&(&str, &str)| {
        let (programs, rest) = form.split_once(' ').unwrap_or((form, ""));
        is_one_of(programs, name) && fits(call, rest)
    };
    let lost = if writes_to_disk(call) { DISK } else { WIPES.iter().find(is_it)?.1 };
    let is_rehearsal = call.has(&REHEARSALS) && !call.line().contains("--dry-run=none")
        || call.args().first().is_some_and(|word| word.text == "help");
    (!is_rehearsal).then(|| {
        format!(
            "this destroys {lost}, which git cannot bring back. Check the target, and take a \
             backup first."
        )
    })
}

fn writes_to_disk(call: &Call) -> bool {
    let formats = call.program().starts_with("mkfs") || call.program() == "shred";
    let targets = if formats { call.args().to_vec() } else { call.values(&["of"]) };
    let mut targets = targets.iter().chain(&call.outputs);
    targets.any(|word| DISKS.iter().any(|disk| word.text.starts_with(disk)))
}

fn fits(call: &Call, form: &str) -> bool {
    // Some of these programs take a long option by its start.
    let is_given = |option: &str| {
        let is_start =
            |typed: &str| typed.len() > 4 && typed.starts_with("--") && option.starts_with(typed);
        call.has(&[option]) || call.args().iter().any(|word| is_start(&word.text))
    };
    let is_word = |choice: &str, word: &str| match choice.split_once('*') {
        Some((start, end)) => word.starts_with(start) && word.ends_with(end),
        None => choice.eq_ignore_ascii_case(word),
    };
    let mut args = call.args().iter();
    form.split_whitespace().all(|part| match part {
        "SQL" => call.args().iter().map(|word| &word.text).chain([&call.text]).any(|it| wipes(it)),
        _ if part.starts_with('!') => !is_given(&part[1..]),
        _ if part.starts_with('-') => part.split('|').any(is_given),
        _ => args.any(|word| part.split('|').any(|choice| is_word(choice, &word.text))),
    })
}

/// Whether one of the statements in an argument drops or empties something.
fn wipes(argument: &str) -> bool {
    let text = match argument.strip_prefix('-') {
        Some(long) if long.starts_with('-') && !long.starts_with("- ") => {
            long.split_once('=').map_or("", |it| it.1)
        }
        Some(short) if !short.starts_with('-') => short.get(1..).unwrap_or_default(),
        _ => argument,
    };
    let code = text.lines().map(|line| line.split("-- ").next().unwrap_or(line));
    let code = code.collect::<Vec<_>>().join("\n").to_lowercase();
    let dense = code.replace(char::is_whitespace, "");
    let is_wipe = |statement: &str| {
        let statement = statement.rsplit("*/").next().unwrap_or(statement);
        // The client's own commands, such as `\c shop`, end with their line.
        let lines = statement.lines().filter(|line| !line.trim().starts_with(['\\', '.']));
        let words = lines.flat_map(str::split_whitespace);
        let words = words.skip_while(|it| words::is_listed("do $ $$ begin", it));
        match &words.collect::<Vec<_>>()[..] {
            ["drop", kind, ..] => words::is_listed("database schema table keyspace owned", kind),
            ["truncate", _, ..] => true,
            ["delete", "from", rest @ ..] => !rest.contains(&"where"),
            ["alter", "table", rest @ ..] => rest.windows(2).any(|it| it == ["drop", "column"]),
            _ => false,
        }
    };
    code.split(';').any(is_wipe)
        || [".dropdatabase(", ".drop()", ".deletemany({})", ".remove({})"]
            .iter()
            .any(|it| dense.contains(it))
}
