#!/usr/bin/env python3
"""Checks that `xmcl devices --json` agrees with clinfo. Needs only Python's standard library."""

import argparse
import json
import subprocess
import sys
from typing import Any

Record = dict[str, Any]


def run_json(*command: str) -> Any:
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def flag_names(field: Record, prefix: str) -> list[str]:
    """clinfo gives a bit field as its raw value beside a list of the names of its bits."""
    return [name.removeprefix(prefix).lower() for names in field.values() if isinstance(names, list) for name in names]


def in_xmcl_terms(platform: Record, device: Record) -> Record:
    types = flag_names(device["CL_DEVICE_TYPE"], "CL_DEVICE_TYPE_")
    return {
        "name": device["CL_DEVICE_NAME"],
        "type": next(name for name in ("gpu", "cpu", "accelerator") if name in types),
        "vendor": device["CL_DEVICE_VENDOR"],
        "version": device["CL_DEVICE_VERSION"],
        "driver_version": device["CL_DRIVER_VERSION"],
        "platform": platform["CL_PLATFORM_NAME"],
        "compute_units": device["CL_DEVICE_MAX_COMPUTE_UNITS"],
        "shares_host_memory": device["CL_DEVICE_HOST_UNIFIED_MEMORY"],
        "svm": flag_names(device.get("CL_DEVICE_SVM_CAPABILITIES", {}), "CL_DEVICE_SVM_"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("xmcl", help="the path of the xmcl command")
    listed = run_json(parser.parse_args().xmcl, "devices", "--json")
    clinfo = run_json("clinfo", "--json")
    expected = [
        in_xmcl_terms(platform, device)
        for platform, devices in zip(clinfo["platforms"], clinfo["devices"], strict=True)
        for device in devices.get("online", [])
    ]
    if not expected or len(listed) != len(expected):
        sys.exit(f"xmcl lists {len(listed)} devices and clinfo {len(expected)}")
    for ours, theirs in zip(listed, expected, strict=True):
        for key, value in theirs.items():
            if ours[key] != value:
                sys.exit(f"{ours['name']}: {key} is {ours[key]!r} in xmcl and {value!r} in clinfo")
        print(f"{ours['name']} agrees with clinfo; SVM: {', '.join(ours['svm']) or 'none'}")


if __name__ == "__main__":
    main()
