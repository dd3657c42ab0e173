"""Prints the licences of the crates that the native library is linked with."""

import json
import pathlib
import subprocess


def cargo(*arguments):
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


tree = cargo("tree", "-p", "kernelbind-jni", "-e", "normal,no-proc-macro", "--target", "all", "--prefix", "none")
linked = {tuple(line.split()[:2]) for line in tree.splitlines() if line}

print("The native libraries hold Rust's standard library (MIT OR Apache-2.0) and these crates.")
users = {}
for crate in json.loads(cargo("metadata", "--format-version", "1"))["packages"]:
    if crate["source"] and (crate["name"], "v" + crate["version"]) in linked:
        print(f"  {crate['name']} {crate['version']}: {crate['license']}")
        for file in sorted(pathlib.Path(crate["manifest_path"]).parent.glob("LICEN[CS]E*")):
            users.setdefault(file.read_text(errors="replace").strip(), []).append(crate["name"])
for text, names in users.items():
    print(f"\n==== {', '.join(names)}\n\n{text}")
