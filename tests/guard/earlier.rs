//! A call is judged on the project as the calls before it will leave it.

use super::project;

#[test]
fn work_that_is_moved_into_harms_way_asks() {
    let project = project();
    project.file("notes.md", "mine").file("drafts/a.md", "mine");
    project.rules(
        "ask",
        "mv notes.md x/ && rm -rf x
        mv notes.md x; rm x/notes.md
        mv -t x notes.md && rm x/*.md
        mv *.md x && find x -name '*.md' -delete
        mv notes.md a && mv a b && rm b
        mkdir -p new/er && mv notes.md new && rm new/notes.md
        mv drafts old && rm old/a.md
        mv drafts old && cd old && rm -r *
        mv notes.md node_modules/ && rm -rf node_modules
        mv notes.md /tmp/piton-n && rm /tmp/piton-n
        mv notes.md x/ && git clean -fd x
        mv notes.md x/a.txt && git checkout x
        git add notes.md && git reset --hard
        cp notes.md x/ && rm -rf x notes.md
        cp notes.md x/ && rm -rf x && rm notes.md
        cp notes.md x/; rm notes.md
        mv drafts/a.md . ; rm -rf drafts
        ln -s drafts here && rm -r here/*
        cd nowhere; rm -r drafts
        pushd x && popd && rm notes.md",
    );
    project.rules(
        "allow",
        "mv src/app.js x/ && rm -rf x
        mv notes.md src/ && rm -rf x
        cp notes.md x/ && rm -rf x
        cp notes.md x/ && rm notes.md
        mv drafts/a.md . && rm -rf drafts
        tar czf drafts.tgz drafts && rm -rf drafts
        mv notes.md x/ && mv x/notes.md . && rm -rf x
        mv notes.md x/ && rm x/*.txt
        git add notes.md && git commit -m Notes && rm notes.md
        git add -A && git clean -fd
        git stash -u && git clean -fd
        ln -s drafts here && rm -r here
        cd nowhere && rm -r drafts
        cd nowhere || exit; rm -r drafts",
    );
}

#[test]
fn saving_work_counts_only_if_the_rest_depends_on_it() {
    let project = project();
    project.file("src/app.js", "2\n").file("notes.md", "mine");
    project.rules(
        "allow",
        "git stash && git reset --hard
        git stash push -m wip && git pull && git checkout -- .
        git stash -- src && rm -rf src
        git commit -am Save && git reset --hard HEAD
        git add . && git commit -m Save && git reset --hard && git clean -fd
        git stash || exit 1; git reset --hard
        set -e; git stash; git reset --hard
        if git stash; then git reset --hard; fi
        (git stash) && sh -c 'git reset --hard'
        git stash && git reset --hard && git stash pop
        git stash && git stash apply && git reset --hard",
    );
    project.rules(
        "ask",
        "git stash; git reset --hard
        git stash || git reset --hard
        git stash || true && git reset --hard
        git stash | cat && git reset --hard
        ! git stash && git reset --hard
        git stash & git reset --hard
        git stash list && git reset --hard
        git stash -- x && git reset --hard
        git stash && git clean -fd
        git stash && git stash pop && git reset --hard
        git stash && git stash drop
        git commit -m Nothing --allow-empty && git reset --hard
        git commit -am Save && rm notes.md
        git add . && git reset --hard",
    );
}

#[test]
fn what_leaves_the_index_is_no_longer_kept_by_it() {
    let project = project();
    project.file("src/app.js", "2\n").file("notes.md", "mine").git("add src notes.md");
    project.rules("allow", "git checkout . && git clean -fd\ngit reset x && git checkout .\ngit reset && git clean -fd src");
    project.rules(
        "ask",
        "git reset && git checkout .
        git restore --staged src; git restore src
        git reset HEAD notes.md && git clean -f
        git rm -r --cached src && git clean -fd
        rm .gitignore && git clean -fd",
    );
}

#[test]
fn a_stash_that_is_popped_is_work_again() {
    let project = project();
    project.file("src/app.js", "2\n").file("notes.md", "mine").git("stash -qu -- src notes.md");
    project.rules(
        "ask",
        "git stash pop && git reset --hard
        git stash pop; git checkout -- src
        git stash pop && rm -rf src
        git stash pop stash@{0} && git clean -fd
        git stash apply && git stash drop && git restore .
        git stash apply; git stash drop",
    );
    project.rules(
        "allow",
        "git stash apply && git reset --hard
        git stash apply && git stash drop
        git stash pop && git checkout -- x
        git reset --hard && git stash pop",
    );
    project.git("stash apply -q");
    project.rules("allow", "git stash drop");
}

#[test]
fn a_push_is_for_the_branch_that_is_checked_out_by_then() {
    let project = project();
    project.rules("allow", "git switch -c mine && git push -f\ngit push -f --tags");
    project.rules("ask", "git switch -c mine; git push -f\ngit push --force-w origin main");
    project.git("switch -qc feature");
    project.rules("allow", "git push -f origin \"$(git branch --show-current)\"");
    project.rules("ask", "git checkout main && git push -f\ngit push -f origin \"$BRANCH\"");
}
