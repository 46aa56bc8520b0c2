"""Uploading a release to the Hugging Face Hub, or to the server that HF_ENDPOINT names."""

import logging
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token

from bnqa.errors import ServiceError, UserError
from bnqa.passwords import hide_passwords
from tasks.release.layout import CONFIGS, SPLITS, file_of
from tasks.release.leaks import Benchmarks
from tasks.release.manifest import MANIFEST, Manifest, read_manifest, version_number
from tasks.release.pages.own_sections import missing_parts
from tasks.release.verify import verify

log = logging.getLogger("bnqa")


def publish(folder: Path, repo: str, *, public: bool) -> str:
    """Upload the release as one commit, tagged with its version. Returns the dataset's address."""
    manifest = read_manifest(folder)
    if manifest.simulated:
        raise UserError(
            f"{folder} is simulated, so it cannot be published: its labels are a model's."
        )
    verify(folder, Benchmarks()).require(f"{folder} was not published, as it fails these checks")
    for missing in missing_parts(manifest.statement):
        log.warning("publish: %s Then release and publish again.", missing)
    if get_token() is None:
        raise UserError("Publishing needs a token. Run `hf auth login`, or set HF_TOKEN.")
    hub = HfApi()
    try:
        return _upload(hub, folder, manifest, repo, public=public)
    except UserError:
        raise
    except Exception as error:  # the client's errors share no base class
        cause = " ".join(str(error).split())
        raise ServiceError(f"Publishing to {repo} at {hub.endpoint} failed: {cause}") from error


def _upload(hub: HfApi, folder: Path, manifest: Manifest, repo: str, *, public: bool) -> str:
    address = hub.create_repo(repo, repo_type="dataset", private=not public, exist_ok=True)
    repo, version = address.repo_id, manifest.version
    if not public and not hub.dataset_info(repo).private:
        raise UserError(
            f"{address} is public, so nothing was uploaded. Pass --public to publish there, or "
            "name a private repository."
        )
    tags = [tag.name for tag in hub.list_repo_refs(repo, repo_type="dataset").tags]
    newest = max(tags, key=version_number, default=None)
    if version_number(newest) >= max(version_number(version), 1):
        raise UserError(
            f"{address} already has a {version if version in tags else newest}, and neither a "
            "published version nor their order ever changes. To publish the workspace's current "
            f"rows, run `bnqa release --after {version_number(newest)}` and publish that release."
        )
    # An earlier release may have had a split that this one lacks. Other files are the owner's.
    ours = {file_of(config, split) for config in CONFIGS for split in SPLITS}
    stale = ours.intersection(hub.list_repo_files(repo, repo_type="dataset")) - set(manifest.files)
    commit = hub.create_commit(
        repo,
        [
            *(CommitOperationDelete(name) for name in sorted(stale)),
            *(CommitOperationAdd(name, folder / name) for name in (*manifest.files, MANIFEST)),
        ],
        commit_message=f"Release {version}",
        repo_type="dataset",
    )
    hub.create_tag(repo, tag=version, revision=commit.oid, repo_type="dataset")
    return hide_passwords(str(address))
