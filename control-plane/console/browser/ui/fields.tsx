import type { ComponentChildren, VNode } from 'preact';
import { useContext, useId, useState } from 'preact/hooks';
import { FieldErrors, isAbout } from './form.tsx';

/** Values, or labels by value. */
export type Options = readonly string[] | Record<string, string>;

function entriesOf(options: Options): [string, string][] {
  return Array.isArray(options) ? options.map((value: string) => [value, value]) : Object.entries(options);
}

interface Named {
  /** As in the request's body, so that the API's complaint finds it. */
  name: string;
  label: string;
  hint?: ComponentChildren;
}

function useNotes({ name, hint }: Named): { id: string; notes: VNode; described: object } {
  const id = useId();
  const message = useContext(FieldErrors).find((error) => isAbout(name, error))?.message;
  const notes = (
    <div id={`${id}-notes`} class="notes">
      {message && <p class="field-error">{message[0]!.toUpperCase() + message.slice(1)}</p>}
      {hint && <p class="muted">{hint}</p>}
    </div>
  );
  return { id, notes, described: { name, 'aria-describedby': `${id}-notes`, 'aria-invalid': Boolean(message) } };
}

export interface FieldProps extends Named {
  /** What it holds at first. */
  value?: string | number | null;
  type?: 'text' | 'number' | 'email' | 'url' | 'password' | 'date' | 'datetime-local' | 'month' | 'search' | 'textarea';
  /** Makes it a drop-down list. */
  options?: Options;
  required?: boolean;
  placeholder?: string;
  min?: number | string;
  max?: number | string;
  step?: number | 'any';
  onChange?: (value: string) => void;
}

export function Field(props: FieldProps): VNode {
  const { label, type = 'text', options, required, placeholder, min, max, step, onChange } = props;
  const { id, notes, described } = useNotes(props);
  const [value, setValue] = useState(String(props.value ?? (options && entriesOf(options)[0]?.[0]) ?? ''));
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }): void => {
    setValue(currentTarget.value);
    onChange?.(currentTarget.value);
  };
  const shared = { ...described, id, required, value, onInput };
  const autocomplete = type === 'password' ? 'new-password' : 'off';
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {options ? (
        <select {...shared}>
          {entriesOf(options).map(([option, text]) => (
            <option value={option}>{text}</option>
          ))}
        </select>
      ) : type === 'textarea' ? (
        <textarea {...shared} rows={4} placeholder={placeholder} />
      ) : (
        <input {...shared} {...{ placeholder, min, max, step, autocomplete }} type={type as 'text'} />
      )}
      {notes}
    </div>
  );
}

export function Checkbox(props: Named & { checked?: boolean }): VNode {
  const { notes, described } = useNotes(props);
  return (
    <div class="field">
      <label class="choice">
        <input type="checkbox" {...described} defaultChecked={props.checked} /> {props.label}
      </label>
      {notes}
    </div>
  );
}

/** Any number of the options; read them with `values.all(name)`. */
export function Choices(props: Named & { options: Options; value?: readonly string[] }): VNode {
  const { notes, described } = useNotes(props);
  return (
    <fieldset class="field">
      <legend>{props.label}</legend>
      <div class="choices">
        {entriesOf(props.options).map(([option, text]) => (
          <label class="choice">
            <input type="checkbox" {...described} value={option} defaultChecked={props.value?.includes(option)} />{' '}
            {text}
          </label>
        ))}
      </div>
      {notes}
    </fieldset>
  );
}
