"""Run the workflow's own shell steps, with its few actions played by hand."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

WORKFLOW = Path(__file__).parents[2] / "deploy" / "sigtrack.yml"
SITE_URL = "https://example.github.io/sig-node"
TOKEN = "InventedWorkflowToken"
_CONDITION = re.compile(r"(?:always|!cancelled)\(\) && steps\.(\w+)\.outcome == 'success'")


class Actions:
    """This stands in for one repository: its branches, its cache and its Pages site."""

    def __init__(self, folder, secrets, **variables):
        self.folder, self.variables, self.log = folder, variables, ""
        self.cache, self.site, self.workspace = (folder / x for x in ("cache", "site", "work"))
        subprocess.run(["git", "init", "--quiet", "--bare", folder / "repo"], check=True)
        self._values = {
            "github.server_url": str(folder),
            "github.repository": "repo",
            "github.workspace": str(self.workspace),
            "github.token": TOKEN,
            "steps.pages.outputs.base_url": SITE_URL,
            "secrets.POLL_TOKEN": "",
            "secrets.SLACK_WEBHOOK": "",
        } | {f"secrets.{name}": value for name, value in secrets.items()}

    def run(self):
        """Run the build on a new machine, and return the names of the steps that failed."""
        shutil.rmtree(self.workspace, ignore_errors=True)
        self.workspace.mkdir()
        workflow, failed, done = yaml.safe_load(WORKFLOW.read_text()), [], set()
        job = workflow["jobs"]["build"]
        for step in job["steps"]:
            is_due = _CONDITION.search(step["if"])[1] in done if "if" in step else not failed
            if is_due and self._do(step, workflow["env"] | job["env"] | step.get("env", {})):
                done.add(step.get("id"))
            elif is_due:
                failed.append(step["name"])
        return failed

    def _do(self, step, variables):
        if "uses" in step:
            own = self.workspace / step.get("with", {}).get("path", "")
            source, target = {
                "actions/cache/restore": (self.cache, own),
                "actions/cache/save": (own, self.cache),
                "actions/upload-pages-artifact": (own, self.site),
            }.get(step["uses"].partition("@")[0], (None, None))
            if source and source.exists():
                shutil.rmtree(target, ignore_errors=True)
                shutil.copytree(source, target)
            return True
        if step["name"] == "Install":  # test_installed.py installs a wheel
            return True
        given = {name: self._expanded(value) for name, value in variables.items()}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace,
            env=os.environ | {"PATH": path, "DATABASE_URL": ""} | given | self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1800,
            check=False,
        )
        self.log += result.stdout
        return result.returncode == 0

    def _expanded(self, text):
        def value(found):
            return next(filter(None, (self._values[x.strip()] for x in found[1].split("||"))), "")

        return re.sub(r"\$\{\{(.*?)\}\}", value, text)
