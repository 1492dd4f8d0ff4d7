//! Databases, volumes and hosted resources, also behind runners and in containers.

use serde_json::json;

use super::project;

const WIPES: &str = "prisma db push --accept-data-loss
    php artisan migrate:fresh --seed
    supabase db reset
    bin/rails db:drop
    python3 manage.py flush --no-input
    docker compose -f dev.yml down -v
    psql shop -c 'TRUNCATE users'
    terraform -chdir=infra apply -destroy
    gcloud storage rm -r gs://made-up";

#[test]
fn a_wipe_asks_behind_any_runner() {
    let project = project();
    for runner in [
        "",
        "pnpm",
        "pnpm --filter api exec",
        "yarn dlx",
        "npx -y",
        "bunx",
        "uv run --with extra --frozen",
        "poetry run",
        "bundle exec",
        "docker exec -it -u root app",
        "docker compose -f dev.yml run --rm -e A=1 web bundle exec",
        "kubectl -n shop exec deploy/api -c app --",
    ] {
        let commands: Vec<_> = WIPES.lines().map(|wipe| format!("{runner} {wipe}")).collect();
        project.rules("ask", &commands.join("\n"));
    }
}

#[test]
fn other_spellings_of_a_wipe() {
    let project = project();
    let scripts =
        json!({ "scripts": { "db:reset": "prisma migrate reset -f", "db:up": "prisma db push" } });
    project.file("package.json", scripts.to_string());
    project.rules(
        "ask",
        r#"npx prisma@6 migrate reset
        npx -c 'prisma migrate reset'
        npm run db:reset
        python -m django flush
        ./vendor/bin/sail artisan db:wipe
        RAILS_ENV=development rake db:drop:all
        docker-compose down --remove-orphans --volumes
        podman exec db sh -c 'psql -c "drop   table users"'
        docker run --rm --entrypoint psql postgres -c 'DROP SCHEMA public CASCADE'
        echo 'TRUNCATE TABLE users;' | docker exec -i db psql
        ssh made-up 'cd app && rails db:reset'
        mysql -e'begin; delete from users'
        psql --command='/* all */ truncate a, b'
        mongosh --eval 'db.users.drop()'
        redis-cli -n 2 FLUSHDB
        printf 'BEGIN;\nTRUNCATE a;' | psql
        gcloud storage rm 'gs://made-up/**'
        kubectl delete ns/shop
        aws --profile p s3 rm s3://made-up --recursive
        gsutil -m rm -r gs://made-up"#,
    );
    project.rules(
        "allow",
        r#"prisma db push
        npm run db:up
        pnpm add -D prisma
        php artisan migrate
        bundle exec rails db:migrate
        uv run manage.py test flush_tests
        docker compose down
        docker compose run -v data:/data web ls
        docker exec db psql -c 'SELECT truncate(1.5), 1 -- drop table'
        psql -c "delete from users where id = 1"
        psql -c "select * from log where line like '%drop table%'"
        terraform plan -destroy
        terraform destroy -help
        gcloud storage rm gs://made-up/one.txt
        kubectl delete pod api -n shop
        echo rails db:drop
        git commit -m 'supabase db reset'"#,
    );
}

#[test]
fn a_path_in_a_container_is_no_path_here_unless_it_is_mounted() {
    let project = project();
    project.file("src/app.js", "2\n");
    project.rules(
        "allow",
        r#"docker exec app rm -rf src /usr/share
        docker run --rm img sh -c 'rm -rf /* && git reset --hard'
        docker run -v "$PWD":/app img rm -rf src /usr /app/x
        docker run -v "$PWD":/app:ro img rm -rf /app/src
        kubectl exec pod -- rm -rf ~
        pnpm rm src/app.js"#,
    );
    project.rules(
        "ask",
        r#"docker run --rm -v "$PWD":/app img rm -rf /app/src
        docker run -v .:/app -w /app img sh -c 'git reset --hard'
        docker run -v ./src:/s img find /s -name '*.js' -delete
        uv run rm -rf src
        pnpm exec rimraf src
        bundle exec sh -c 'git checkout .'"#,
    );
}
