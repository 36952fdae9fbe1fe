// The reader's language and units, which Python gives a map as it is made.
const reader = { language: "en-GB", translations: {}, decimal: ".", hasMiles: false };

function tr(message, values = {}) {
  const words = Object.hasOwn(reader.translations, message) ? reader.translations[message] : message;
  return words.replace(/\{(\w+)\}/g, (placeholder, name) => (Object.hasOwn(values, name) ? values[name] : placeholder));
}

function nameControl(element, name) {
  element.title = element.ariaLabel = name;
}
