//! Pathspecs, lists of files, shortened options and `find`.

use super::project;
use crate::support::{Project, payload::bash};

#[test]
fn git_says_what_a_pathspec_means() {
    let project = project();
    project.file("list.txt", "src/*.py\n").file("other.txt", "x\n").commit("Lists");
    project.git("config alias.undo 'checkout --'");
    project.git("config alias.wipe '!git reset --hard'");
    let commands = r"git checkout -- '*.py'
        git checkout '*.py'
        git checkout main -- 'src/t?ken.*'
        git restore -- ':!src/app.js'
        git restore ':(glob)**/*.py'
        git restore ':(icase)SRC/TOKEN.PY'
        git --icase-pathspecs restore SRC
        git -C x restore :/src
        cd x && git checkout -- ../src/*.py
        git restore --pathspec-from-file=list.txt
        git checkout --pathspec-from list.txt
        git diff --name-only | git restore --pathspec-from-file=-
        git restore --pathspec-from-file=- < list.txt
        git restore --pathspec-from-file=<(echo src)
        git diff | git apply -R
        git checkout -- $(git diff --name-only)
        git ls-files -m | xargs git checkout --
        git rm -f '*.py'
        git reset --har
        git checkout --forc main
        git switch --discard main
        git switch -fc fix
        git restore --work --stag src
        git restore -sHEAD src
        git checkout-index -af
        git read-tree -u --reset HEAD
        git undo src
        git wipe
        git -c alias.x='reset --hard' x";
    project.rules("allow", commands);
    project.file("src/token.py", "2\n").rules("ask", commands);
    project.rules(
        "allow",
        "git checkout -- '*.js'\ngit restore -- ':!*.py'\ngit restore --pathspec-from-file other.txt\n\
         git restore --stag src\ngit undo x\ngit switch -cfix\ngit checkout -bfix\ngit switch --force-create fix\n\
         git checkout -b src\ngit push -ofast origin main\ngit rm -f --cach src/token.py",
    );
    project.git("add src");
    project.rules("allow", "git checkout -- src\ngit restore .");
    project.rules("ask", "git checkout HEAD -- src\ngit restore -SW .\ngit reset --merge");
}

#[test]
fn a_commits_file_may_take_the_place_of_an_untracked_one() {
    let project = project();
    project.file("notes.md", "old").commit("Notes").git("tag old");
    project.remove("notes.md").commit("No notes").file("notes.md", "mine");
    project.rules("allow", "git reset --hard\ngit checkout old -- src");
    project.rules("ask", "git reset --hard old\ngit checkout old -- '*.md'\ngit checkout -f old");
}

#[test]
fn lists_of_files_are_read() {
    let project = project();
    project.remove(".env").remove("target").file("list.txt", "x/idea.md\n").commit("List");
    let commands = r#"git ls-files -o | xargs rm
        git ls-files -z --others --exclude-standard | xargs -0 rm -f
        git ls-files --oth | grep '\.md$' | sort | xargs -I{} rm ./{}
        git ls-files -o | xargs -I % sh -c 'rm "%"'
        git ls-files -o | parallel rm
        git status --porcelain | grep '^??' | cut -c4- | xargs rm -rf
        git status -s | awk '{print $2}' | xargs rm
        git clean -n | sed 's/Would remove //' | xargs rm
        rm $(git ls-files -o)
        rm -f `cat list.txt`
        rm $(< list.txt)
        xargs -a list.txt rm
        xargs --arg-file=list.txt rm
        xargs rm < list.txt
        git ls-files -o > ~/l && xargs rm < ~/l
        git ls-files -o | while read -r f; do rm "$f"; done
        while IFS= read -r f; do rm -- "$f"; done < list.txt
        while read f; do rm "$f"; done < <(git ls-files -o)
        for f in $(ls x); do rm "x/$f"; done
        mapfile -t all < list.txt; rm "${all[@]}"
        all=(a x/idea.md); rm "${all[@]}"
        ALL="a x/idea.md"; rm $ALL
        rm "${FILE:-x/idea.md}"
        drop() { rm "$@"; }; drop a x/idea.md
        cd x && ls | grep -v a.txt | xargs rm
        grep -rl mine . | xargs rm
        fd -e md | xargs rm
        fd -e md -x rm
        { git ls-files -o; git ls-files -m; } | xargs rm
        find . -name '*.md' | xargs dirname | xargs rm -r
        rm x/!(*.txt)
        rm -r @(x|y)
        npx rimraf --glob './**/**/*.md'
        trap 'rm x/idea.md' EXIT
        find . -name '*.md' | grep idea | xargs rm
        find x -type f -exec sh -c 'rm "$1"' _ {} \;"#;
    project.rules("allow", commands);
    project.file("x/idea.md", "mine").rules("ask", commands);
    project.rules(
        "allow",
        "git ls-files | xargs rm\ngit ls-files -o | grep -v idea | xargs rm\ngit ls-files -o src | xargs rm\n\
         git ls-files -o | xargs wc -l\ngrep -rl absent . | xargs rm\ngit ls-files -d | xargs git rm",
    );
}

#[test]
fn no_part_of_a_command_is_run_to_learn_its_list() {
    let project = project();
    project.file("src/app.js", "2\n").file("new.md", "1").git("branch spare");
    let state = || (project.snapshot("."), project.snapshot(".git"));
    let before = state();
    for list in [
        "git diff --name-only --output=made",
        "git diff --name-only",
        "git -c core.fsmonitor='touch made' status -s",
        "git grep -l -O'touch made' 1",
        "git branch made",
        "git branch -D spare",
        "git clean -f --no-dry-run",
        "git stash",
        "find . -fprint made",
    ] {
        project.ruling(&bash(&format!("{list} | xargs rm")));
    }
    project.ruling(&bash("git clean -fn --no-dry-run; git branch -D spare"));
    assert!(state() == before);
}

#[test]
fn finds_tests_are_followed() {
    let project = project();
    project.file("x/idea.md", "mine").file("x/a.pyc", "1").link("x/broken", "nowhere");
    project.rules(
        "allow",
        r"find . -xtype l -delete
        find . -type l -delete
        find . -type d -empty -delete
        find . -type d -name x -delete
        find . -name '*.md' -size +1M -delete
        find . -name '*.md' -mtime +7 -delete
        find . -maxdepth 1 -name '*.md' -delete
        find . -path ./x -prune -o -name '*.md' -exec rm {} +
        find x -type f ! -name '*.md' -delete
        find x -name '*.md' -o -name '*.pyc' -delete
        find x -regex '.*\.\(pyc\|pyo\)' -delete
        rsync --delete --dry-run -a src/ x/
        rsync -avn --del src/ x/
        rm x/!(*.md)
        rm **/*.pyc
        rsync -a --delete --exclude '*.md' src/ x/
        rsync -a --delete src x",
    );
    project.rules(
        "ask",
        r"find . -iname '*.MD' -delete
        find x -xtype f -delete
        find x \( -name '*.md' -o -name '*.pyc' \) -delete
        find x ! -name '*.pyc' -delete
        find x -mmin -60 -type f -exec rm {} \;
        find -L x -path '*/idea*' -print0 | xargs -0 rm
        find x -perm 644 -delete
        find . -empty -o -name '*.md' -delete
        find . -type d -name x -exec rm -r {} +
        rsync -a --del src/ x/",
    );
}

#[test]
fn a_branch_may_go_once_its_changes_are_elsewhere() {
    let project = project();
    project.file("long.txt", "a\nb\nc\nd\ne\nf\n").commit("Long").git("checkout -qb feature");
    project.replace("long.txt", "a", "A").commit("One").file("new.js", "1").commit("Two");
    project.git("branch twin");
    project.git("checkout -q main");
    project.replace("long.txt", "f", "F").commit("Meanwhile");
    project.rules("allow", "git branch -D twin\ngit merge feature && git branch -D feature twin");
    project.git("branch -D twin");
    let deletions = "git branch -D feature\ngit branch --del --forc feature\n\
        git branch | grep -v main | xargs git branch -D\ngit update-ref -d refs/heads/feature";
    project.rules("ask", deletions);
    project
        .rules("allow", "git merge --squash feature && git commit -m x && git branch -D feature");
    project.git("merge -q --squash feature");
    project.commit("Squashed").rules("allow", deletions);
    project.file("new.js", "2").commit("Later").rules("allow", deletions);
    project.git("checkout -q feature");
    project.file("more.js", "1").commit("Three").git("checkout -q main");
    project.rules("ask", deletions);
}

#[test]
fn a_reftable_repository_is_like_any_other() {
    let project = Project::new();
    // Git has had them since 2.45.
    if project.run("git", &["init", "-q", "--ref-format=reftable"]).code != Some(0) {
        project.git("init -q");
    }
    project.file("docs/a.md", "1").commit("Start").git("branch docs");
    project.git("checkout -qb feature");
    project.rules("allow", "git reset --hard\ngit push -f\ngit stash clear");
    project.file("docs/a.md", "2").rules("ask", "git reset --hard\ngit checkout -- docs");
    project.rules("allow", "git checkout docs");
    project.git("stash");
    project.git("checkout -q main");
    project.rules("ask", "git push -f\ngit stash clear\ngit stash drop");
}
