/** When two names, or two email addresses, count as the same. The app imports this file too. */

/** The form in which names are compared: without the case, spacing and invisible characters that readers overlook. */
export function comparableName(name: string): string {
  const visible = name.normalize("NFKC").replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  return visible.replace(/\s+/g, " ").trim().toLowerCase();
}

/** The form in which addresses are stored and compared. Only ASCII is folded, so that a Kelvin sign is not a k. */
export function normalEmail(text: string): string {
  return text.trim().replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}
