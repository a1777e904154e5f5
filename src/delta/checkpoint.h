#pragma once

#include "delta/log_files.h"
#include "delta/snapshot.h"

namespace lochan::delta {

/// Reads a version's checkpoint of any kind, with its sidecars, and holds it against the version's checksum file.
void replay_checkpoint(const Site& site, int64_t version, std::span<const std::string> parts, Replay& replay);
/// The paths of a checkpoint's sidecars.
std::vector<std::string> checkpoint_sidecars(const Site& site, std::span<const std::string> parts);

/// Writes one file under the classic name, in the V2 form if the table has that feature, and a checksum file.
void write_checkpoint(const Site& site, const Snapshot& snapshot);

/// Writes one file that stands for the commits from `first` to `last`.
void compact_log(const Site& site, int64_t first, int64_t last);

/// Nothing if the file is damaged, or says two things of one subject, as some writers' do: it has no order that would
/// settle that.
std::optional<Actions> read_compacted(const Site& site, const std::string& path);

/// Fails if a version's files differ in number or size from what its checksum file says, if it has one.
void verify_checksum(const Site& site, int64_t version, uint64_t files, uint64_t bytes);
void verify_checksum(const Site& site, const State& state);
void write_checksum(const Site& site, const Snapshot& snapshot);

/// Removes expired commits, but only those before a checkpoint from which every retained version can be rebuilt.
void clean_up_log(const Site& site, const Snapshot& snapshot);

}  // namespace lochan::delta
