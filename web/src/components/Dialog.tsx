import { useMutation } from "@tanstack/react-query";
import { useEffect, useId, useRef, type ReactNode } from "react";
import { Button } from "./controls";
import { ErrorNotice } from "./states";

interface Props {
  title: string;
  /** On the button that does it. */
  verb: string;
  danger?: boolean;
  /** The dialog closes when this succeeds, and shows its error if not. */
  act: () => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, verb, danger, act, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const action = useMutation({ mutationFn: act, onSuccess: () => dialog.current?.close() });
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={heading}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate();
        }}
      >
        <h2 id={heading}>{title}</h2>
        {children}
        {action.error && <ErrorNotice error={action.error} />}
        <footer className="row">
          <Button onClick={() => dialog.current?.close()}>Cancel</Button>
          <Button type="submit" look={danger ? "danger" : "primary"} busy={action.isPending}>
            {verb}
          </Button>
        </footer>
      </form>
    </dialog>
  );
}
