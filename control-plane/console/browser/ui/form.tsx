import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { ApiError } from '../api/client.ts';
import { Alert, notify } from './states.tsx';

/** What was entered, by field name. The API checks it, so a choice is taken to be of the type that is wanted. */
export class Values {
  constructor(private readonly data: FormData) {}

  text<Text extends string = string>(name: string): Text {
    return (this.all(name)[0] ?? '').trim() as Text;
  }
  /** Undefined when empty. */
  optional<Text extends string = string>(name: string): Text | undefined {
    return this.text<Text>(name) || undefined;
  }
  number(name: string): number | undefined {
    return this.text(name) ? Number(this.text(name)) : undefined;
  }
  /** A `date` or `datetime-local` field, as an ISO time. */
  time(name: string): string | undefined {
    return this.text(name) ? new Date(this.text(name)).toISOString() : undefined;
  }
  checked(name: string): boolean {
    return this.data.has(name);
  }
  /** Every value, untrimmed. */
  all<Text extends string = string>(name: string): Text[] {
    return this.data.getAll(name) as Text[];
  }
}

export const FieldErrors = createContext<ApiError['errors']>([]);

/** `scopes.0` is about the field `scopes`. */
export function isAbout(name: string, { field }: { field: string }): boolean {
  return field === name || field.startsWith(`${name}.`);
}

export interface FormProps {
  /** The button's label. */
  submit: string;
  /** An `ApiError` that it throws is shown at the fields that it names. */
  onSubmit: (values: Values) => unknown;
  /** The notice after success. */
  done?: string;
  danger?: boolean;
  /** The button is not the page's main one. */
  quiet?: boolean;
  onCancel?: () => void;
  children?: ComponentChildren;
}

export function Form({ submit, onSubmit, done, danger, quiet, onCancel, children }: FormProps): VNode {
  const form = useRef<HTMLFormElement>(null);
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<Error | undefined>(undefined);
  useEffect(() => {
    form.current?.querySelector('[role=alert]')?.scrollIntoView({ block: 'nearest' });
    form.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
  }, [error]);

  const send = async (): Promise<void> => {
    setBusy(true);
    setError(undefined);
    try {
      await onSubmit(new Values(new FormData(form.current!)));
      if (done) notify(done);
    } catch (failure) {
      setError(failure as Error);
    }
    setBusy(false);
  };
  const errors = error instanceof ApiError ? error.errors : [];
  const names = [...(form.current?.elements ?? [])].map((control) => control.getAttribute('name') ?? '');
  const isShownAtFields = errors.length > 0 && errors.every((one) => names.some((name) => isAbout(name, one)));
  return (
    <form
      class="stack"
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) void send();
      }}
    >
      <FieldErrors.Provider value={errors}>{children}</FieldErrors.Provider>
      {error && !isShownAtFields && <Alert tone="danger">{error.message}</Alert>}
      <div class="actions">
        {onCancel && (
          <button type="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button type="submit" class={danger ? 'primary danger' : quiet ? undefined : 'primary'} aria-disabled={isBusy}>
          {submit}
        </button>
      </div>
    </form>
  );
}

/** Does something at once. `done` is the notice after success. */
export function ActionButton(props: {
  label: string;
  action: () => Promise<unknown>;
  done?: string;
  primary?: boolean;
}): VNode {
  const [isBusy, setBusy] = useState(false);
  const run = async (): Promise<void> => {
    setBusy(true);
    try {
      await props.action();
      if (props.done) notify(props.done);
    } catch (failure) {
      notify((failure as Error).message, 'danger');
    }
    setBusy(false);
  };
  return (
    <button
      type="button"
      class={props.primary ? 'primary' : undefined}
      aria-disabled={isBusy}
      onClick={() => void (isBusy || run())}
    >
      {props.label}
    </button>
  );
}
