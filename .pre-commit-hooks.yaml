# For https://pre-commit.com, which builds Fieldwork from this repository. docs/guides/check-every-commit.md shows how to use them.
- id: fieldwork-pre-commit
  name: fieldwork
  description: Shows what a commit makes untrue in the documents, and checks every workspace.
  entry: fieldwork hooks run pre-commit
  stages: [pre-commit]
  <<: &common
    language: node
    minimum_pre_commit_version: "3.2.0"
    # Deleting a file can make a document untrue, and pre-commit counts no deleted file.
    always_run: true
    pass_filenames: false
    # Otherwise the findings are hidden unless they stop the commit.
    verbose: true
- id: fieldwork-pre-merge-commit
  name: fieldwork
  description: The same for a merge.
  entry: fieldwork hooks run pre-merge-commit
  stages: [pre-merge-commit]
  <<: *common
- id: fieldwork-pre-push
  name: fieldwork
  description: Checks every workspace in what is pushed.
  entry: fieldwork hooks run pre-push
  stages: [pre-push]
  <<: *common
