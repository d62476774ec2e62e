export const JAVASCRIPT = `import assert from 'node:assert/strict';
import { describe, expect, it, test } from 'vitest';
import { add, load, parse } from './math.js';

function expectSorted(list) {
  expect(list).toEqual([...list].sort());
}

describe('add', () => {
  it('adds', () => {
    expect(add(1, 2)).toBe(3);
    expect(add(0, 0)).toBe(0);
  });

  it('refuses words', () => {
    expect(() => add('a', 1)).toThrow('not a number');
  });
});

test('loads', async () => {
  const user = await load(7);
  expect(user).toEqual({ id: 7, name: 'Ada' });
  assert.equal(user.role, 'admin');
  expectSorted(user.tags);
});

test.each([
  ['1', 1],
  ['-2', -2],
])('parses %s', (text, value) => {
  expect(parse(text)).toBe(value);
});
`;

export const PYTHON = `import unittest

import pytest

from shop import Cart, parse, total


def check_sorted(items):
    assert items == sorted(items)


def test_total():
    """Adds the prices."""
    assert total([1, 2]) == 3
    assert total([]) == 0


def test_refuses_words():
    with pytest.raises(ValueError, match='not a number'):
        total(['a'])


@pytest.mark.parametrize('text,value', [
    ('1', 1),
    ('-2', -2),
])
def test_parse(text, value):
    assert parse(text) == value


class CartTest(unittest.TestCase):
    def setUp(self):
        self.cart = Cart()

    def test_add(self):
        self.cart.add('tea')
        self.assertEqual(self.cart.count('tea'), 1)
        check_sorted(self.cart.items)
`;

export const GO = `package shop

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTotal(t *testing.T) {
	got := Total(1, 2)
	if got != 3 {
		t.Errorf("got %d", got)
	}
}

func TestLoad(t *testing.T) {
	user, err := Load(7)
	require.NoError(t, err)
	require.Equal(t, "Ada", user.Name)
}

func TestParse(t *testing.T) {
	tests := []struct {
		text string
		want int
	}{
		{"1", 1},
		{"-2", -2},
	}
	for _, tt := range tests {
		t.Run(tt.text, func(t *testing.T) {
			if got := Parse(tt.text); got != tt.want {
				t.Fatalf("got %d", got)
			}
		})
	}
}
`;

export const RUST = `pub fn first<'a>(words: &[&'a str]) -> &'a str {
    assert!(!words.is_empty());
    words[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
        assert!(is_even(add(2, 2)));
    }

    #[test]
    #[should_panic(expected = "empty")]
    fn refuses_nothing() {
        first(&[]);
    }

    #[tokio::test]
    async fn loads() {
        let user = load(7).await.unwrap();
        assert_eq!(user.name, "Ada");
    }
}
`;
