// What tools, resources and prompts can return, besides text and JSON.

/** An image or a sound to return. */
export class Media {
  /**
   * @param {string} mimeType Starts with image/ or audio/.
   * @param {Uint8Array} data
   */
  constructor(mimeType, data) {
    this.mimeType = mimeType;
    this.data = data;
  }
}

/** A resource's contents. */
export class Contents {
  /**
   * @param {string} mimeType
   * @param {string | Uint8Array} data
   * @param {string} [uri] For a tool or a prompt that embeds them.
   */
  constructor(mimeType, data, uri = "") {
    this.mimeType = mimeType;
    this.data = data;
    this.uri = uri;
  }
}

/** Points to a resource. */
export class Link {
  /**
   * @param {string} uri
   * @param {string} name
   */
  constructor(uri, name) {
    this.uri = uri;
    this.name = name;
  }
}
