name: Piton check
description: Finds tests that a pull request broke, bent or dropped, and new code that no test holds.
branding:
  icon: anchor
  color: green

inputs:
  base:
    description: The branch to compare with.
    default: ${{ github.base_ref || github.event.merge_group.base_ref }}
  directory:
    description: Where the project is checked out.
    default: .
  token:
    description: Reads the history of a private repository. The tests never get it.
    default: ${{ github.token }}
  archives:
    description: An https or file address that holds this version's archives and SHA256SUMS. Empty for its release.
    default: ""
  sha256:
    description: The sum that the archive must have. Empty for the one in SHA256SUMS.
    default: ""

runs:
  using: composite
  steps:
    - name: Fetch Piton
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" install
      env:
        INPUT_REPOSITORY: ${{ github.action_repository }}
        INPUT_ARCHIVES: ${{ inputs.archives }}
        INPUT_SHA256: ${{ inputs.sha256 }}
    - name: Fetch the history
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" history
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_TOKEN: ${{ inputs.token }}
    - name: Check the change
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" check
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
