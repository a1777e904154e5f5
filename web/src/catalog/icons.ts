import { Braces, Calendar, Eye, FolderOpen, Hash, ShieldAlert, Table2, ToggleLeft, Type } from "lucide-react";
import type { ItemKind } from "../api/types";

export const isQuarantine = ({ name, kind }: { name: string; kind: ItemKind }) =>
  kind === "table" && name.endsWith("_quarantine");

export const kindIcons = { table: Table2, view: Eye, volume: FolderOpen, quarantine: ShieldAlert };
export const familyIcons = { number: Hash, time: Calendar, boolean: ToggleLeft, text: Type, other: Braces };
