import { FolderOpen } from "lucide-react";
import { Link } from "react-router";
import { useCall, useLake } from "../api/hooks";
import type { Name } from "../api/types";
import { NewVolumeButton } from "../catalog/create";
import { Card } from "../components/controls";
import { Empty, Loaded } from "../components/states";
import { bytes, plural } from "../lib/format";
import { itemPath, shortName, sqlName } from "../lib/names";
import { Page } from "../shell/Page";
import "./loading.css";

const steps = [
  { title: "Drop files on a volume", text: "A volume is a folder in the lake for raw files." },
  {
    title: "Check the preview",
    text: "Lochan finds the delimiter, the header and the types. Correct what it got wrong.",
  },
  { title: "Ingest", text: "Each record goes to the table, or to its quarantine with the reason." },
];

function VolumeCard({ name }: { name: Name }) {
  const files = useCall("volume", { name, folder: "" }).data?.files;
  const size = files?.reduce((sum, file) => sum + (file.isFolder ? 0 : file.bytes), 0) ?? 0;
  return (
    <Link className="card padded volume-card" to={itemPath(name, "volume")}>
      <span className="emblem">
        <FolderOpen />
      </span>
      <span className="grow">
        <h2 className="clip">{shortName(name)}</h2>
        <span className="muted">
          {files && (files.length === 0 ? "Empty" : `${plural(files.length, "item")}, ${bytes(size)}`)}
        </span>
      </span>
    </Link>
  );
}

export function VolumesPage() {
  const lake = useLake();
  const volumes = (lake.data?.schemas ?? []).flatMap((schema) =>
    schema.items.filter((item) => item.kind === "volume").map((item) => [schema.catalog, schema.name, item.name]),
  );
  return (
    <Page
      title="Load"
      about="From CSV files to a table, with every record accounted for."
      actions={volumes.length > 0 && <NewVolumeButton look="primary" />}
    >
      <ol className="card steps">
        {steps.map(({ title, text }) => (
          <li key={title}>
            <h3>{title}</h3>
            <p className="muted">{text}</p>
          </li>
        ))}
      </ol>
      <Loaded query={lake}>
        {() =>
          volumes.length === 0 ? (
            <Card className="fill">
              <Empty icon={FolderOpen} title="No volumes yet" actions={<NewVolumeButton look="primary" />}>
                Make one to hold your files.
              </Empty>
            </Card>
          ) : (
            <>
              <h2>Choose a volume</h2>
              <div className="cards">
                {volumes.map((name) => (
                  <VolumeCard key={sqlName(name)} name={name} />
                ))}
              </div>
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
