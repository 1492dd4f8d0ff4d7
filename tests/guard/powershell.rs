//! Claude's PowerShell tool gets the same answers as its Bash tool.

use serde_json::json;

use super::project;
use crate::support::{Project, payload::tool};

impl Project {
    /// Every line of `scripts` gets `ruling`. `⏎` is a line break within one.
    #[track_caller]
    fn rules_in_powershell(&self, ruling: &str, scripts: &str) {
        let payload =
            |script: &str| tool("PowerShell", json!({ "command": script.replace('⏎', "\n") }));
        let rulings = scripts.lines().map(str::trim).map(|it| (self.ruling(&payload(it)), it));
        let wrong: Vec<_> = rulings.filter(|it| it.0 != ruling).collect();
        assert!(wrong.is_empty(), "not `{ruling}`: {wrong:#?}");
    }
}

#[test]
fn destroying_work_asks() {
    let scripts = r#"git reset --hard
        & "C:\Program Files\Git\bin\Git.exe" reset --hard
        git checkout -- .\src\app.js
        git restore *.js
        git stash; git reset --hard
        Remove-Item -Recurse -Force src
        remove-item -rec -fo -Path:.\SRC\..\src
        ri x, "src" -r -ErrorAction SilentlyContinue
        rm x,⏎ src -r
        rm -rf src
        del src\*.js
        Remove-Item `⏎ -LiteralPath 'src/app.js'
        Remove-Item –Recurse “src”
        Remove-Item src\* -Include *.js
        Set-Location src; rm app.js
        $d = 'src'; Remove-Item $D\app.js
        Remove-Item "$PWD\src" -Recurse
        Remove-Item (Join-Path $PWD src) -Recurse
        $p = @{ Path = 'src'; Recurse = $true }; Remove-Item @p
        Get-ChildItem src -Recurse | Remove-Item
        gci -r -Filter *.js | % { rm $_.FullName }
        ls src | Where-Object { $_.Extension -eq '.js' } | rm
        git diff --name-only | ForEach-Object { Remove-Item $_ }
        foreach ($f in 'x', 'src') { rm $f -r }
        if (Test-Path src) { try { rm src -r } catch { } }
        function Drop($what) { rm $what -r }; Drop src
        Move-Item src\app.js x; Remove-Item x -Recurse
        [System.IO.Directory]::Delete('src', $true)
        (Get-Item src/app.js).Delete()
        Invoke-Expression 'git reset --hard'
        'git reset --hard' | iex
        & { git reset --hard }
        Start-Process git -ArgumentList 'reset', '--hard'
        cmd /c "rmdir /s /q src"
        robocopy x src /MIR
        bash -c 'rm -rf src'
        pwsh -NoProfile -Command { rm src -r }
        echo a[ ; git reset --hard"#;
    let project = project();
    project.rules_in_powershell("allow", scripts);
    project.file("src/app.js", "2\n").rules_in_powershell("ask", scripts);
    project.rules_in_powershell(
        "ask",
        r#"Remove-Item -Recurse $env:USERPROFILE
        rm ~\Documents -r
        rm C:\ -r
        git push --force origin main
        npx prisma migrate reset
        @"⏎DROP TABLE users;⏎"@ | psql"#,
    );
    project.rules(
        "ask",
        "pwsh -c 'Remove-Item src -Recurse'\npowershell.exe -ExecutionPolicy Bypass -Command git reset --hard\n\
         pwsh -enc cgBtACAAcwByAGMAIAAtAHIA",
    );
}

#[test]
fn secrets_are_refused() {
    let project = project();
    project.rules_in_powershell(
        "deny",
        r#"Get-Content .env
        GC -pa .\.env -Raw
        type ".e`nv", '.env'
        Get-Content -Tail 3 .e*
        cat $HOME\.ssh\id_rsa
        Get-Content "$env:USERPROFILE/.aws/credentials"
        Write-Host "key: $(gc .env)"
        Select-String KEY .env
        sls -Path .env -Pattern KEY
        Get-ChildItem -Recurse -Force | Select-String API_KEY
        Get-Item .env | Get-Content
        Get-ChildItem -Force | Get-Content
        Select-String KEY .\*
        findstr /i KEY .env
        gci -Force -Filter .env* | gc
        [IO.File]::ReadAllText("$PWD\.env")
        (New-Object IO.StreamReader('.env')).ReadToEnd()
        Copy-Item .env -Destination plain.txt
        Set-Content .env 'A=1'
        'A=1' | Out-File -FilePath .env -Append
        'A=1' >> .env
        echo A=1 > .env
        bash -c 'cat .env'"#,
    );
    project.rules("deny", "pwsh -Command 'Get-Content .env'");
}

#[test]
fn everyday_scripts_go_through() {
    let project = project();
    project.file("src/app.js", "2\n").rules_in_powershell(
        "allow",
        r#"git stash && git reset --hard
        Remove-Item -Recurse -Force node_modules, target
        Remove-Item src -Recurse -WhatIf
        Remove-Item $env:TEMP\build -Recurse
        Remove-Item Env:\DEBUG
        Get-ChildItem -Recurse -Include *.pyc | Remove-Item
        gci -r | ? { $_.Name -like '*.py' -and -not $_.PSIsContainer } | rm
        gci src | ? Name -ne app.js | rm
        Write-Host 'git reset --hard' # rm src -r
        git commit -m "Do not Get-Content .env"
        Test-Path .env
        Get-Content .env.example | Select-String KEY
        Select-String -Quiet KEY .env
        Add-Content .gitignore .env
        $env:CI = 'true'; npm test 2>&1 > $null
        .\gradlew.bat build"#,
    );
}
