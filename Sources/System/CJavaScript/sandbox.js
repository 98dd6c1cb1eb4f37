// Runs first in the heap of each view or filter. It takes away the clock and randomness, and adds what CouchDB offers
// such a function. Its value is the function that Sandbox.swift calls, from JSON to JSON.
(function (global) {
  function forbidden(what) {
    return function () { throw new Error('a view or filter has no ' + what); };
  }
  Math.random = forbidden('randomness');
  delete global.performance;
  delete global.Duktape;

  // Dates work, but none is now, and the time zone is UTC.
  var Clock = Date, dates = Clock.prototype;
  global.Date = dates.constructor = function Date(value) {
    if (!(this instanceof Date) || arguments.length === 0) Date.now();
    if (arguments.length > 1) return new Clock(Clock.UTC.apply(null, arguments));
    return new Clock(typeof value === 'string' ? Date.parse(value) : +value);
  };
  Date.prototype = dates;
  Date.now = forbidden('clock');
  Date.UTC = Clock.UTC;
  Date.parse = function (text) { return /^[+-]?\d{4}/.test(text) ? Clock.parse(text) : NaN; };
  'FullYear Month Date Day Hours Minutes Seconds Milliseconds'.split(' ').forEach(function (part) {
    dates['get' + part] = dates['getUTC' + part];
    dates['set' + part] = dates['setUTC' + part];
  });
  ['', 'Date', 'Time', 'Locale', 'LocaleDate', 'LocaleTime'].forEach(function (part) {
    dates['to' + part + 'String'] = dates.toUTCString;
  });
  dates.getTimezoneOffset = function () { return 0; };
  dates.getYear = function () { return this.getFullYear() - 1900; };
  delete dates.setYear;

  // Duktape's own sort draws its pivots by the clock. This one is stable.
  Array.prototype.sort = function (compare) {
    'use strict';
    var order = compare || function (a, b) { return String(a) < String(b) ? -1 : String(a) > String(b) ? 1 : 0; };
    function merged(items) {
      if (items.length < 2) return items;
      var half = items.length >> 1, left = merged(items.slice(0, half)), right = merged(items.slice(half));
      var all = [], i = 0, j = 0;
      while (i < left.length && j < right.length) all.push(order(left[i], right[j]) > 0 ? right[j++] : left[i++]);
      return all.concat(left.slice(i), right.slice(j));
    }
    var sorted = merged([].filter.call(this, function (item) { return item !== undefined; }));
    for (var index = 0; index < this.length; index++) this[index] = sorted[index];
    return this;
  };

  var parse = JSON.parse, stringify = JSON.stringify, compiled, rows;
  global.emit = function (key, value) { rows.push([key, value]); };
  global.sum = function (values) { return values.reduce(function (a, b) { return a + b; }, 0); };
  global.log = function () {};
  global.isArray = Array.isArray;
  global.toJSON = stringify;

  function frozen(value) {
    if (value && typeof value === 'object') Object.keys(value).forEach(function (key) { frozen(value[key]); });
    return Object.freeze(value);
  }
  function requiring(root, folder, modules) {
    return function (name) {
      var path = name.charAt(0) === '.' ? folder.slice() : [];
      name.split('/').forEach(function (step) { if (step === '..') path.pop(); else if (step !== '.') path.push(step); });
      var key = '/' + path.join('/'), source = path.reduce(function (node, step) { return node && node[step]; }, root);
      if (typeof source !== 'string') throw new Error('there is no module ' + name);
      if (!modules[key]) {
        var module = modules[key] = {exports: {}};
        Function('module', 'exports', 'require', source)(module, module.exports, requiring(root, path.slice(0, -1), modules));
      }
      return modules[key].exports;
    };
  }
  var calls = {
    compile: function (unit) {
      global.require = requiring(unit[1], [], {});
      compiled = Function('var compiled = ' + unit[0] + '\n;return compiled;')();
      if (typeof compiled !== 'function') throw new TypeError('it is not a function');
      return [];
    },
    map: function (document) {
      rows = [];
      compiled(frozen(document));
      return rows;
    },
    filter: function (pair) { return !!compiled(pair[0], pair[1]); },
    reduce: function (group) { return [compiled(group[0], group[1], false)]; }
  };
  return function (text) {
    var call = parse(text);
    return stringify(calls[call[0]](call[1])).replace(/[\ud800-\udfff]/g, function (unit) {
      return '\\u' + unit.charCodeAt(0).toString(16);
    });
  };
})(this)
