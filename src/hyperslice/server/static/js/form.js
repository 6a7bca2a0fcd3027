// A tab's form. Its fields are named as the API's parameters, and the page's address holds those that are set.

export class Form {
  #fields;
  #suspended = new Map(); // what each field that does not apply had been set to

  constructor(element) {
    this.element = element;
    this.#fields = [...element.querySelectorAll("[name]")];
    this.fold = element.querySelector(".fold");
    this.options = element.querySelector(".options");
    this.fold?.addEventListener("click", () => this.#unfold(this.options.hidden));
    element.parentElement.addEventListener("input", () => this.#countOptions()); // after the tab has adjusted the fields
    element.addEventListener("invalid", (event) => this.options?.contains(event.target) && this.#unfold(true), true);
  }

  field(name) {
    return this.#fields.find((field) => field.name === name);
  }

  /** The values that differ from the defaults. */
  read() {
    return new URLSearchParams(this.#fields.flatMap((field) => valuesOf(field).map((value) => [field.name, value])));
  }

  write(parameters) {
    for (const { name } of this.#suspended.keys()) this.suspend(name, false);
    this.element.reset();
    for (const field of this.#fields.filter((field) => parameters.has(field.name))) {
      const values = parameters.getAll(field.name);
      if (field.type === "checkbox") field.checked = /^(1|true|yes|on)$/i.test(values[0]);
      else field.value = values.join(field.type === "textarea" ? "\n" : " ");
      if (field.selectedIndex === -1) field.selectedIndex = 0;
    }
    this.element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** While there is a `reason`, a switch or menu is off and cannot be set. Afterwards it is as it was. */
  suspend(name, reason) {
    const field = this.field(name);
    const label = field.closest("label");
    const [property, off] = field.type === "checkbox" ? ["checked", false] : ["value", ""];
    if (reason && !field.disabled) {
      this.#suspended.set(field, { value: field[property], title: label.title });
      if (field[property]) field[property] = off;
    } else if (!reason && field.disabled) {
      const { value, title } = this.#suspended.get(field);
      this.#suspended.delete(field);
      if (value) field[property] = value;
      label.title = title;
    }
    if (reason) label.title = reason;
    field.disabled = Boolean(reason);
  }

  /** A message about a parameter, with the name that its field has on the page. */
  reword(message) {
    const [whole, missing, wrong] = /^the parameter (\w+) is missing$|^(\w+)(?= must | belongs | is given )/.exec(message) ?? [];
    const label = this.field(missing ?? wrong)?.closest("label");
    const name = label && [...label.childNodes].find((node) => node.textContent.trim()).textContent.trim();
    return name ? message.replace(whole, missing ? `Fill in “${name}”` : `“${name}”`) : message;
  }

  /** Puts the cursor in the first empty field that is needed, or else in the main one. */
  focus() {
    const empty = this.#fields.find((field) => field.required && !field.value);
    const field = empty ?? this.element.querySelector(".wide input");
    field.focus();
    field.select();
  }

  /** Unfolds the options if any is set. */
  revealOptions() {
    if (this.fold?.dataset.changed) this.#unfold(true);
  }

  #unfold(open) {
    this.options.hidden = !open;
    this.fold.setAttribute("aria-expanded", open);
  }

  #countOptions() {
    const set = this.#fields.filter((field) => this.options?.contains(field) && valuesOf(field).length).length;
    if (set) this.fold.dataset.changed = set;
    else this.fold?.removeAttribute("data-changed");
  }
}

function valuesOf(field) {
  if (field.disabled) return [];
  if (field.type === "checkbox") return field.checked === field.defaultChecked ? [] : [String(field.checked)];
  const value = field.value.trim();
  if (!value || value === field.defaultValue) return [];
  return "many" in field.dataset ? value.split(/,?\s+/) : [value];
}
