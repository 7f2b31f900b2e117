"""How the action gets benchrun: from a release's archive, whose checksum it checks, or else by a build."""

import hashlib
import platform
import tarfile

from harness import SOURCE, Case

ARCHIVE = f"benchrun-9.8.7-linux-{platform.machine()}.tar.gz"


class Install(Case):
    def setUp(self):
        super().setUp()
        self.release = self.folder / "owner/benchrun/releases/download/v9.8.7"
        self.release.mkdir(parents=True)
        (self.folder / "program").write_text("released")
        with tarfile.open(self.release / ARCHIVE, "w:gz") as archive:
            archive.add(self.folder / "program", "benchrun-9.8.7/bin/benchrun")
        digest = hashlib.sha256((self.release / ARCHIVE).read_bytes()).hexdigest()
        (self.release / "SHA256SUMS").write_text(f"{'0' * 64}  benchrun_9.8.7_amd64.deb\n{digest}  {ARCHIVE}\n")
        self.installed = self.folder / "temp/benchrun/bin/benchrun"

    def find(self, release, status=0):
        """What the step gives to later ones."""
        output = self.folder / "output"
        output.write_text("")
        job = {
            "PATH": "/usr/bin:/bin",
            "RELEASE": release,
            "REPOSITORY": "owner/benchrun",
            "GITHUB_SERVER_URL": self.folder.as_uri(),
            "RUNNER_TEMP": str(self.folder / "temp"),
            "GITHUB_PATH": str(self.folder / "path"),
            "GITHUB_OUTPUT": str(output),
        }
        self.execute(SOURCE / "scripts/action-install", "find", env=job, status=status)
        return output.read_text()

    def test_a_release_is_downloaded_and_not_built(self):
        self.assertEqual(self.find("v9.8.7"), "")
        self.assertEqual(self.installed.read_text(), "released")
        self.assertEqual((self.folder / "path").read_text(), f"{self.installed.parent}\n")

    def test_an_archive_without_its_checksum_ends_the_job(self):
        for sums in f"{'1' * 64}  {ARCHIVE}\n", "", None:
            (self.release / "SHA256SUMS").unlink()
            if sums is not None:
                (self.release / "SHA256SUMS").write_text(sums)
            self.assertEqual(self.find("v9.8.7", status=1), "")
            self.assertFalse(self.installed.exists())

    def test_a_branch_or_a_release_without_an_archive_is_built_under_one_key(self):
        (key,) = {self.find(release) for release in ("main", "v9.8.6", "")}
        self.assertRegex(key, r"^key=benchrun-build-[0-9a-f]{32}\n$")
        self.assertFalse(self.installed.exists())
