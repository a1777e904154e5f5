#include "session/statements.h"

namespace lochan::session {

Result run(Execution& /*execution*/, const plan::GenerateManifest& generate) { refuse("GENERATE " + generate.mode); }

Result drop_feature(Execution& /*execution*/, const OpenTable& /*table*/, const plan::DropFeature& drop) {
    refuse("ALTER TABLE ... DROP FEATURE " + drop.feature);
}

}  // namespace lochan::session
